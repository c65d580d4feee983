import { posix } from "node:path";
import type { Snapshot } from "../../gate/snapshot.ts";
import { GUIDE_NAMES, isRule } from "../../gate/surface.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { documentText, textOf } from "../documents.ts";
import { readBlobs, type Store, SUBMODULE, SYMLINK, type TreeEntry } from "../git/store.ts";

export type Tree = ReadonlyMap<string, TreeEntry>;

/** The folders on the way to rule files, any of which a project may keep elsewhere and link to. */
const RULE_FOLDER = /^\.(claude|agentic)(\/(agents|rules|guides)(\/.*)?)?$/s;

/** The blob of each wanted path. A link within the tree, as from CLAUDE.md to AGENTS.md, is followed one step. */
export async function locate(
  store: Store,
  tree: Tree,
  wanted: (path: string) => boolean,
): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const links: [string, string][] = [];
  const take = (path: string, entry: TreeEntry | undefined) => {
    if (entry && entry.mode !== SYMLINK && entry.mode !== SUBMODULE && wanted(path)) found.set(path, entry.oid);
  };
  for (const [path, entry] of tree) {
    if (entry.mode !== SYMLINK) take(path, entry);
    else if (wanted(path) || RULE_FOLDER.test(path)) links.push([path, entry.oid]);
  }
  const targets = await readBlobs(
    store,
    links.map(([, oid]) => oid),
  );
  for (const [path, oid] of links) {
    const target = posix.join(posix.dirname(path), String(targets.get(oid))).replace(/\/$/, "");
    take(path, tree.get(target));
    if (tree.has(target)) continue;
    for (const [inner, entry] of tree)
      if (inner.startsWith(`${target}/`)) take(path + inner.slice(target.length), entry);
  }
  return found;
}

/** Each file's text, masked. */
export async function readTexts(store: Store, files: ReadonlyMap<string, string>): Promise<Map<string, string>> {
  const blobs = await readBlobs(store, [...files.values()]);
  const read = (path: string, oid: string) => maskSecrets(path, documentText(path, blobs.get(oid) ?? Buffer.of())).text;
  return new Map([...files].map(([path, oid]) => [path, read(path, oid)]));
}

/** An ignored rule file is the user's own, unless it is the change that makes git ignore it. */
async function isUsersOwn(store: Store, rules: Tree, head: () => Promise<Tree>, rule: Snapshot["localRules"][number]) {
  if (rules.has(rule.path)) return false;
  const { file, pattern } = rule.ignoredBy;
  const [before, after] = [rules.get(file), file ? (await head()).get(file) : undefined];
  if (!after || after.oid === before?.oid) return true;
  const [text] = (await readBlobs(store, before ? [before.oid] : [])).values();
  return (
    text !== undefined &&
    textOf(text)
      .split("\n")
      .some((line) => line.trim() === pattern.trim())
  );
}

/** Where each rule file is, and the ignored ones that were passed over. */
export async function locateRules(store: Store, snapshot: Snapshot, rules: Tree, head: () => Promise<Tree>) {
  const files = await locate(store, rules, (path) => isRule(path, GUIDE_NAMES));
  const passedOver: string[] = [];
  for (const rule of snapshot.localRules) {
    if (await isUsersOwn(store, rules, head, rule)) files.set(rule.path, rule.oid);
    else passedOver.push(rule.path);
  }
  return { files, passedOver };
}
