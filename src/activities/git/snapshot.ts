import { existsSync, realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, posix, relative, resolve, sep } from "node:path";
import { uniqueBy } from "../../gate/collections.ts";
import { GateError } from "../../gate/errors.ts";
import type { Snapshot, StoredFile } from "../../gate/review/snapshot.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { readDocument } from "../documents.ts";
import { commitNamed, defaultBranch, type Repository } from "./repository.ts";
import { type ChangeOptions, type Selection, selectChange } from "./selection.ts";
import { openStore, type Store, writeBlob } from "./store.ts";
import { readWorkTree } from "./work-tree.ts";

/** Where a command runs: its state folder, its repository and its variables. */
export interface Place {
  home: string;
  repository: Repository;
  env: NodeJS.ProcessEnv;
}

/** Paths are as the user typed them, relative to the folder that the command runs in. */
export interface SnapshotOptions extends ChangeOptions {
  paths?: string[];
  specs?: string[];
  /** `disk`, or a ref. */
  rulesFrom?: string;
  /** The files that the gate itself writes, and the folder for its records. */
  outputs?: string[];
  runDir?: string;
}

/** The path from the root to the file, or null if the file is not under it. Links are not looked at. */
function pathWithin(root: string, file: string): string | null {
  const path = relative(root, file).split(sep).join(posix.sep);
  const isOutside = path === ".." || path.startsWith("../") || isAbsolute(path);
  return isOutside ? null : path;
}

/** A link may lead into the repository, as /tmp does on macOS. Links within the repository are not followed. */
function pathThroughLink(root: string, file: string): string | null {
  const folder = dirname(file);
  if (folder === file) return null;
  const folderPath = pathThroughLink(root, folder);
  if (folderPath !== null) return posix.join(folderPath, relative(folder, file));
  return existsSync(file) ? pathWithin(root, realpathSync(file)) : null;
}

/** The path from the repository's root, or null for one outside it. */
export function repositoryPath({ root, prefix }: Repository, typed: string): string | null {
  const file = resolve(root, prefix, typed);
  return pathWithin(root, file) ?? pathThroughLink(root, file);
}

/**
 * Reads and masks a document that the user names. A link out of the repository is refused, since in a pull request's
 * checkout it could point at anything on the machine.
 */
export async function readNamedDocument(repository: Repository, typed: string, what: string) {
  const file = resolve(repository.root, repository.prefix, typed);
  const text = await readDocument(file, what);
  const path = repositoryPath(repository, file);
  if (path !== null && repositoryPath(repository, await realpath(file)) === null) {
    throw new GateError(`${typed} is a link to a file outside the repository. Name that file itself if you mean it.`);
  }
  const name = path ?? posix.basename(file.split(sep).join(posix.sep));
  return { name, inRepository: path !== null, text: maskSecrets(name, text).text };
}

export async function storeSpec(repository: Repository, store: Store, typed: string): Promise<StoredFile> {
  const { name, text } = await readNamedDocument(repository, typed, "the spec");
  if (text.trim() === "") throw new GateError(`The spec ${typed} is empty. Write it, or leave out --spec.`);
  return { path: name, oid: await writeBlob(store, text) };
}

/** Specs from outside the repository are named by their base name. Where two share one, the later gets a number. */
async function storeSpecs(repository: Repository, store: Store, typed: readonly string[]): Promise<StoredFile[]> {
  const stored = await Promise.all(typed.map((each) => storeSpec(repository, store, each)));
  const specs = uniqueBy(stored, ({ path, oid }) => oid + path);
  return specs.map(({ path, oid }, i) => {
    const isNameTaken = specs.findIndex((other) => other.path === path) < i;
    return { path: isNameTaken ? `${path} (${i + 1})` : path, oid };
  });
}

/** Those of the paths that lie inside the repository, relative to its root. The root itself is left out. */
function pathsInside(repository: Repository, typed: readonly (string | undefined)[]): string[] {
  return typed.flatMap((each) => {
    const path = each ? repositoryPath(repository, each) : null;
    return path ? [path] : [];
  });
}

/** The paths that the review is narrowed to. Naming the root narrows nothing. */
function narrowedPaths(repository: Repository, typed: readonly string[]): string[] {
  const paths = typed.map((each) => {
    const path = repositoryPath(repository, each);
    if (path === null) throw new GateError(`${each} is outside the repository. Name paths within ${repository.root}.`);
    return path;
  });
  return paths.includes("") ? [] : paths.sort();
}

/** Pins the change as git trees in a private store. The user's repository is not written to. */
export async function takeSnapshot(
  place: Place,
  options: SnapshotOptions,
): Promise<Selection & { snapshot: Snapshot }> {
  const { home, repository } = place;
  const store = await openStore(home, repository);
  const paths = narrowedPaths(repository, options.paths ?? []);
  const outputs = {
    files: pathsInside(repository, options.outputs ?? []),
    folders: pathsInside(repository, [options.runDir, home]),
  };

  return readWorkTree({ ...place, store }, { outputs, narrowed: paths.length > 0 }, async (workTree) => {
    const [selection, localRules, specs] = await Promise.all([
      selectChange({ repository, workTree }, options),
      workTree.localRules(),
      storeSpecs(repository, store, options.specs ?? []),
    ]);
    const { base, head, baseTip } = selection;
    const { rulesFrom } = options;
    const rules = rulesFrom === undefined || rulesFrom === "disk" ? baseTip : await commitNamed(repository, rulesFrom);
    const rulesTree = rulesFrom === "disk" ? await workTree.workingTree() : rules.tree;
    return {
      ...selection,
      baseTip: rules,
      snapshot: {
        store: store.path,
        remote: null,
        audit: null,
        workDir: repository.root,
        base: base.id,
        head: head.id,
        baseTree: base.tree,
        headTree: head.tree,
        rulesTree,
        localRules,
        specs,
        paths,
        omit: outputs.files,
      },
    };
  });
}

/** Pins the work tree as it is now, under the rules of the default branch. */
export async function snapshotWorkTree(place: Place): Promise<Selection & { snapshot: Snapshot }> {
  const target = await defaultBranch(place.repository);
  return takeSnapshot(place, { uncommitted: true, rulesFrom: target?.tip.id });
}
