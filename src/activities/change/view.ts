import picomatch from "picomatch";
import { unique } from "../../gate/collections.ts";
import type { Snapshot } from "../../gate/snapshot.ts";
import type { Job } from "../../gate/survey.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { textOf } from "../documents.ts";
import { type Entry, listEntries } from "../git/diff.ts";
import { blobSizes, listTree, readBlobs, type Store, SUBMODULE, SYMLINK, storeAt } from "../git/store.ts";
import { remembered } from "../remembered.ts";
import { marksOf } from "../rules/attributes.ts";
import type { Tree } from "../rules/files.ts";
import { loadRules, type Rules } from "../rules/rules.ts";
import { type ChangedFile, checkFileCount, readChangedFiles } from "./change.ts";
import { isBinary } from "./content.ts";
import { isClosed, sidesOf, sortEntries, WITHHELD } from "./exclusion.ts";
import { type Shard, shardsFor } from "./shard-text.ts";

export interface Change {
  files: ChangedFile[];
  byPath: ReadonlyMap<string, ChangedFile>;
  shards: Shard[];
}

/** A file's masked text, or why there is none. */
export type FileText = { text: string } | { unreadable: string };

/** A snapshot, opened: all that an activity may know of the repository. */
export interface View {
  snapshot: Snapshot;
  store: Store;
  rules: Rules;
  tree(id: string): Promise<Tree>;
  /** Whether a file is kept from reviewers: the gate's own output, or one in a folder that the policy closes. */
  hides(path: string): boolean;
  /** The whole change, or with `from` the delta since that tree. */
  change(from: string | null): Promise<Change>;
  read(tree: string, paths: readonly string[]): Promise<Map<string, FileText>>;
}

/** A file outside the change that is larger than this is not opened. */
const READABLE_BYTES = 16 * 1024 * 1024;

function inScope({ paths, omit }: Snapshot): (entry: Entry) => boolean {
  const named = new Set(paths);
  const globs = picomatch(
    paths.filter((path) => /[*?]/.test(path)),
    { dot: true },
  );
  const isNamed = (path: string) =>
    path.split("/").some((_, i, parts) => named.has(parts.slice(0, i + 1).join("/"))) || globs(path);
  return (entry) =>
    !sidesOf(entry).every(({ path }) => omit.includes(path)) &&
    (paths.length === 0 || sidesOf(entry).some(({ path }) => isNamed(path)));
}

async function openView(home: string, { snapshot, overrides }: Pick<Job, "snapshot" | "overrides">): Promise<View> {
  const store = storeAt(snapshot.store);
  const tree = remembered((id: string) => listTree(store, id));
  const rules = await loadRules(store, snapshot, overrides, tree);
  const marks = (paths: readonly string[]) => marksOf({ home, store }, rules.attributes, paths);

  const hides = (path: string) => snapshot.omit.includes(path) || isClosed(rules, path);

  const change = remembered(async (from: string | null): Promise<Change> => {
    const entries = (await listEntries(store, from ?? snapshot.baseTree, snapshot.headTree)).filter(inScope(snapshot));
    checkFileCount(entries.length);
    const marked = await marks(unique(entries.flatMap(sidesOf).map(({ path }) => path)));
    const files = await readChangedFiles(home, store, sortEntries(entries, rules, marked));
    const shards = shardsFor(
      files,
      rules,
      from ? "What has changed since your last review of this change" : "The change",
    );
    return { files, shards, byPath: new Map(files.map((file) => [file.path, file])) };
  });

  async function read(id: string, paths: readonly string[]): Promise<Map<string, FileText>> {
    const entries = await tree(id);
    const present = paths.filter((path) => entries.has(path));
    const blobOf = (path: string) => (entries.get(path)?.mode === SUBMODULE ? [] : (entries.get(path)?.oid ?? []));
    const [marked, sizes] = await Promise.all([marks(present), blobSizes(store, present.flatMap(blobOf))]);
    const blobs = await readBlobs(
      store,
      [...sizes].flatMap(([oid, size]) => (size <= READABLE_BYTES ? oid : [])),
    );
    const textAt = (path: string): FileText => {
      const entry = entries.get(path);
      const bytes = entry && blobs.get(entry.oid);
      if (!entry || hides(path)) return { unreadable: "no such file" };
      if (entry.mode === SUBMODULE) return { unreadable: "a submodule" };
      if (marked.get(path) === "filtered") return { unreadable: WITHHELD };
      if (!bytes) return { unreadable: "too large to open" };
      if (entry.mode !== SYMLINK && isBinary(path, bytes)) return { unreadable: "binary" };
      return { text: maskSecrets(path, textOf(bytes)).text };
    };
    return new Map(paths.map((path) => [path, textAt(path)]));
  }
  return { snapshot, store, rules, tree, change, read, hides };
}

export type Views = (job: Pick<Job, "snapshot" | "overrides">) => Promise<View>;

/** Opens snapshots, and keeps the last few open so that a run's activities share one reading of the change. */
export function viewsIn(home: string): Views {
  const open = remembered((job: Pick<Job, "snapshot" | "overrides">) => openView(home, job), 16);
  return ({ snapshot, overrides }) => open({ snapshot, overrides });
}
