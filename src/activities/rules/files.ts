import type { Snapshot } from "../../gate/review/snapshot.ts";
import { GUIDE_NAMES, isRule } from "../../gate/review/surface.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { documentText, textOf } from "../documents.ts";
import { readBlobs, type Store, type TreeEntry } from "../git/store.ts";
import { followLinks } from "./links.ts";

export type Tree = ReadonlyMap<string, TreeEntry>;

/** Each file's text, masked. Some secrets are known by their file's name, so `sources` says where each link leads. */
export async function readTexts(
  store: Store,
  files: ReadonlyMap<string, string>,
  sources?: ReadonlyMap<string, string>,
): Promise<Map<string, string>> {
  const blobs = await readBlobs(store, [...files.values()]);
  function read(path: string, oid: string): string {
    const text = documentText(path, blobs.get(oid) ?? Buffer.of());
    return maskSecrets([path, sources?.get(path) ?? path], text).text;
  }
  return new Map([...files].map(([path, oid]) => [path, read(path, oid)]));
}

/** An ignored rule file is the user's own, unless it is the change that makes git ignore it. */
async function isUsersOwn(store: Store, rules: Tree, head: () => Promise<Tree>, rule: Snapshot["localRules"][number]) {
  const { file, pattern } = rule.ignoredBy;
  const before = rules.get(file);
  const after = file ? (await head()).get(file) : undefined;
  const isIgnoreFileChanged = after !== undefined && after.oid !== before?.oid;
  if (!isIgnoreFileChanged) return true;
  if (!before) return false;
  const bytes = (await readBlobs(store, [before.oid])).get(before.oid);
  const earlierPatterns = bytes ? textOf(bytes).split("\n") : [];
  return earlierPatterns.some((line) => line.trim() === pattern.trim());
}

/** Where each rule file is, and the ignored ones that were passed over. */
export async function locateRules(store: Store, snapshot: Snapshot, rules: Tree, head: () => Promise<Tree>) {
  const { files, sources } = await followLinks(store, rules, (path) => isRule(path, GUIDE_NAMES));
  const passedOver: string[] = [];
  for (const rule of snapshot.localRules) {
    if (files.has(rule.path)) continue;
    if (await isUsersOwn(store, rules, head, rule)) {
      files.set(rule.path, rule.oid);
      sources.set(rule.path, rule.source ?? rule.path);
    } else {
      passedOver.push(rule.path);
    }
  }
  return { files, sources, passedOver };
}
