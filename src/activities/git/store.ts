import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { GateError } from "../../gate/errors.ts";
import { digest } from "../digest.ts";
import { writeAtomic } from "../state/files.ts";
import { type Git, gitAt, MISSING_OBJECTS, splitNul } from "./git.ts";
import type { Repository } from "./repository.ts";

/** A private bare repository that borrows the user's objects, and none of their settings, hooks or attributes. */
export interface Store {
  path: string;
  git: Git;
}

export interface TreeEntry {
  mode: string;
  oid: string;
}

export const SYMLINK = "120000";
export const SUBMODULE = "160000";

const EMPTY_TREES = new Map([
  ["sha1", "4b825dc642cb6eb9a060e54bf8d69288fbee4904"],
  ["sha256", "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"],
]);

export const emptyTree = ({ objectFormat }: Repository): string => EMPTY_TREES.get(objectFormat) ?? "";

/** Makes a git folder by hand: `git init` would copy the user's templates, and takes longer. `core` are config lines. */
export async function layOutGitDir(path: string, objectFormat: string, core: string[]): Promise<void> {
  const format =
    objectFormat === "sha1" ? [] : ["repositoryformatversion = 1", "[extensions]", `objectformat = ${objectFormat}`];
  await Promise.all(["refs", "objects", "info"].map((name) => mkdir(join(path, name), { recursive: true })));
  await writeAtomic(
    join(path, "config"),
    ["[core]", `attributesFile = ${quoted(devNull)}`, ...core, ...format, ""].join("\n"),
  );
  await writeAtomic(join(path, "HEAD"), "ref: refs/heads/none\n");
}

export const quoted = (configValue: string): string => JSON.stringify(configValue);

export function storeAt(path: string): Store {
  const { PATH, SystemRoot, GIT_EXEC_PATH } = process.env;
  const sealed = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1", GIT_ATTR_NOSYSTEM: "1" };
  return { path, git: gitAt(path, { PATH, SystemRoot, GIT_EXEC_PATH, ...sealed, GIT_DIR: path }) };
}

export async function openStore(home: string, repository: Repository): Promise<Store> {
  const path = join(home, "stores", digest([repository.objectsDir, repository.objectFormat], 16));
  if (!existsSync(join(path, "HEAD"))) {
    await writeAtomic(join(path, "objects/info/alternates"), `${repository.objectsDir}\n`);
    await layOutGitDir(path, repository.objectFormat, ["bare = true"]);
  }
  return storeAt(path);
}

/** Every file of a tree, by path. */
export async function listTree({ git }: Store, tree: string): Promise<Map<string, TreeEntry>> {
  const entries = new Map<string, TreeEntry>();
  for (const line of splitNul(await git.run(["ls-tree", "-r", "-z", tree]))) {
    const tab = line.indexOf("\t");
    entries.set(line.slice(tab + 1), { mode: line.slice(0, 6), oid: line.slice(line.indexOf(" ", 7) + 1, tab) });
  }
  return entries;
}

function sizeIn(header: string): number {
  const [oid, , size] = header.split(" ");
  if (size === undefined) throw new GateError(`The git object ${oid} is missing. ${MISSING_OBJECTS}`);
  return Number(size);
}

export async function blobSizes({ git }: Store, oids: readonly string[]): Promise<Map<string, number>> {
  if (oids.length === 0) return new Map();
  const headers = (await git.run(["cat-file", "--batch-check", "--buffer"], { input: `${oids.join("\n")}\n` })).split(
    "\n",
  );
  return new Map(oids.map((oid, i) => [oid, sizeIn(headers[i] ?? oid)]));
}

export async function readBlobs({ git }: Store, oids: readonly string[]): Promise<Map<string, Buffer>> {
  if (oids.length === 0) return new Map();
  const output = await git.catFile(["--batch", "--buffer"], `${oids.join("\n")}\n`);
  let offset = 0;
  return new Map(
    oids.map((oid) => {
      const start = output.indexOf("\n", offset) + 1;
      const end = start + sizeIn(output.toString("latin1", offset, start - 1));
      offset = end + 1;
      return [oid, output.subarray(start, end)];
    }),
  );
}

/** `text` is not empty: git would wait for ever for input that never comes. */
export const writeBlob = async ({ git }: Store, text: string): Promise<string> =>
  (await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input: text })).trim();

export const formatOfId = (id: string): string => (id.length === 64 ? "sha256" : "sha1");

export const emptyTreeLike = (id: string): string => EMPTY_TREES.get(formatOfId(id)) ?? "";
