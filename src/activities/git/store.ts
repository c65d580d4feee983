import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { GateError } from "../../gate/errors.ts";
import { digest } from "../digest.ts";
import { writeAtomic } from "../state/files.ts";
import { type Git, gitAt, MISSING_OBJECTS, splitNul } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A private bare repository that borrows the user's objects, and none of their settings, hooks or attributes. */
export interface Store {
  path: string;
  git: Git;
  /** The blobs that were read last, by id. A review reads a changed file again for its tools and for its findings. */
  recentBlobs: LRUCache<string, Buffer>;
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

export const SYMLINK = "120000";
export const SUBMODULE = "160000";

const RECENT_BLOBS_BYTES = 1024 * 1024;

const EMPTY_TREES = new Map([
  ["sha1", "4b825dc642cb6eb9a060e54bf8d69288fbee4904"],
  ["sha256", "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"],
]);

export const emptyTree = ({ objectFormat }: Repository): string => EMPTY_TREES.get(objectFormat) ?? "";

/** A value as a git config file spells it. */
export const quoteConfigValue = (value: string): string => JSON.stringify(value);

/**
 * Makes a git folder without `git init`, which takes longer and would copy the user's templates. `coreSettings` are
 * lines for the config's [core] section.
 */
export async function layOutGitDir(path: string, objectFormat: string, coreSettings: string[]): Promise<void> {
  const config = ["[core]", `attributesFile = ${quoteConfigValue(devNull)}`, ...coreSettings];
  if (objectFormat !== "sha1") {
    config.push("repositoryformatversion = 1", "[extensions]", `objectformat = ${objectFormat}`);
  }
  await Promise.all(["refs", "objects", "info"].map((name) => mkdir(join(path, name), { recursive: true })));
  await writeAtomic(join(path, "config"), `${config.join("\n")}\n`);
  // HEAD comes last, because a folder that has it is taken to be complete.
  await writeAtomic(join(path, "HEAD"), "ref: refs/heads/none\n");
}

/** The store in a folder that exists already. Its git reads no global or system settings. */
export function storeAt(path: string): Store {
  const { PATH, SystemRoot, GIT_EXEC_PATH } = process.env;
  const git = gitAt(path, {
    PATH,
    SystemRoot,
    GIT_EXEC_PATH,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_DIR: path,
  });
  // The cache takes no size of zero, and an empty blob needs some room too.
  const sizeCalculation = (blob: Buffer, oid: string) => blob.length + oid.length;
  return { path, git, recentBlobs: new LRUCache({ maxSize: RECENT_BLOBS_BYTES, sizeCalculation }) };
}

/** A repository's store in the state folder, created on first use. */
export async function openStore(home: string, repository: Repository): Promise<Store> {
  const path = join(home, "stores", digest([repository.objectsDir, repository.objectFormat], 16));
  if (!existsSync(join(path, "HEAD"))) {
    await writeAtomic(join(path, "objects/info/alternates"), `${repository.objectsDir}\n`);
    await layOutGitDir(path, repository.objectFormat, ["bare = true"]);
  }
  return storeAt(path);
}

/** For `.catch`: what to use when an earlier tree cannot be read, as after a forced push. A bug is thrown again. */
export const ifUnreadable =
  <T>(fallback: T) =>
  (error: unknown): T => {
    if (error instanceof GateError) return fallback;
    throw error;
  };

/** Every file of a tree, by path. */
export async function listTree({ git }: Store, tree: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const line of splitNul(await git.run(["ls-tree", "-r", "-z", tree]))) {
    // Each line is "<mode> <type> <oid>\t<path>".
    const tab = line.indexOf("\t");
    const [mode = "", _type, oid = ""] = line.slice(0, tab).split(" ");
    entries.set(line.slice(tab + 1), { mode, oid });
  }
  return entries;
}

/** `git cat-file` heads each object with "<oid> <type> <size>", or with "<oid> missing". */
function sizeIn(header: string): number {
  const [oid, _type, size] = header.split(" ");
  if (size === undefined) throw new GateError(`The git object ${oid} is missing. ${MISSING_OBJECTS}`);
  return Number(size);
}

/** Null unless every one of the blobs was read lately. */
function fromRecent({ recentBlobs }: Store, oids: readonly string[]): Map<string, Buffer> | null {
  const blobs = new Map<string, Buffer>();
  for (const oid of oids) {
    const blob = recentBlobs.get(oid);
    if (!blob) return null;
    blobs.set(oid, blob);
  }
  return blobs;
}

export async function blobSizes(store: Store, oids: readonly string[]): Promise<Map<string, number>> {
  const recent = fromRecent(store, oids);
  if (recent) return new Map([...recent].map(([oid, blob]) => [oid, blob.length]));
  const output = await store.git.run(["cat-file", "--batch-check", "--buffer"], { input: `${oids.join("\n")}\n` });
  const headers = output.split("\n");
  return new Map(oids.map((oid, i) => [oid, sizeIn(headers[i] ?? oid)]));
}

export async function readBlobs(store: Store, oids: readonly string[]): Promise<Map<string, Buffer>> {
  const recent = fromRecent(store, oids);
  if (recent) return recent;
  const output = await store.git.bytes(["cat-file", "--batch", "--buffer"], { input: `${oids.join("\n")}\n` });
  const blobs = new Map<string, Buffer>();
  let offset = 0;
  for (const oid of oids) {
    // A line feed follows both the header and the content.
    const start = output.indexOf("\n", offset) + 1;
    const end = start + sizeIn(output.toString("latin1", offset, start - 1));
    blobs.set(oid, output.subarray(start, end));
    offset = end + 1;
  }
  // Each blob is a slice of the output, and would keep all of a large one in memory. So the cache gets copies.
  if (output.length <= RECENT_BLOBS_BYTES) {
    for (const [oid, blob] of blobs) store.recentBlobs.set(oid, Buffer.from(blob));
  }
  return blobs;
}

/** Stores a text and returns its id. It must not be empty: simple-git would leave git waiting for its input. */
export async function writeBlob({ git }: Store, text: string): Promise<string> {
  const output = await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
  return output.trim();
}

/** The object format of the repository that an id comes from. */
export const formatOfId = (id: string): string => (id.length === 64 ? "sha256" : "sha1");

/** The empty tree, in the same object format as the id. */
export const emptyTreeLike = (id: string): string => EMPTY_TREES.get(formatOfId(id)) ?? "";
