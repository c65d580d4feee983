import { realpath } from "node:fs/promises";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import { GateError } from "../../gate/errors.ts";
import type { Snapshot, StoredFile } from "../../gate/snapshot.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { readDocument } from "../documents.ts";
import { commitNamed, type Repository } from "./repository.ts";
import { type Naming, type Selection, selectChange } from "./selection.ts";
import { openStore, type Store, writeBlob } from "./store.ts";
import { readWorkTree } from "./work-tree.ts";

export interface Place {
  home: string;
  repository: Repository;
  env: NodeJS.ProcessEnv;
}

/** Paths are as the user typed them, relative to the folder that the command runs in. */
export interface SnapshotOptions extends Naming {
  paths?: string[];
  specs?: string[];
  /** `disk`, or a ref. */
  rulesFrom?: string;
  /** The files that the gate itself writes, and the folder for its records. */
  outputs?: string[];
  runDir?: string;
}

/** The path from the repository's root, or null for one outside it. */
export function repositoryPath({ root, prefix }: Repository, typed: string): string | null {
  const path = relative(root, resolve(root, prefix, typed))
    .split(sep)
    .join(posix.sep);
  return path === ".." || path.startsWith("../") || isAbsolute(path) ? null : path;
}

/** A document that the user names. In a pull request's checkout, a link could point it at anything on the machine. */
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

function narrowing(repository: Repository, typed: readonly string[]): string[] {
  const paths = typed.map((each) => {
    const path = repositoryPath(repository, each);
    if (path === null) throw new GateError(`${each} is outside the repository. Name paths within ${repository.root}.`);
    return path;
  });
  return paths.includes("") ? [] : paths.sort();
}

/** Only a folder with nothing tracked in it is wholly the gate's: `--run-dir src` must not hide new code. */
async function ownFolder(repository: Repository, typed: string | undefined): Promise<string[]> {
  const folder = typed && repositoryPath(repository, typed);
  if (!folder) return [];
  return (await repository.git.run(["ls-files", "--", `:(top,literal)${folder}`])) === "" ? [folder] : [];
}

/** Pins the change as git trees in a private store. The user's repository is not written to. */
export async function takeSnapshot(
  place: Place,
  options: SnapshotOptions,
): Promise<Selection & { snapshot: Snapshot }> {
  const { home, repository, env } = place;
  const store = await openStore(home, repository);
  const paths = narrowing(repository, options.paths ?? []);
  const omit = (options.outputs ?? []).flatMap((typed) => repositoryPath(repository, typed) || []);
  const folders = await Promise.all([options.runDir, home].map((folder) => ownFolder(repository, folder)));

  return readWorkTree({ ...place, store }, [...omit, ...folders.flat()], async (workTree) => {
    const [selection, localRules, specs] = await Promise.all([
      selectChange({ repository, workTree, env }, options),
      workTree.localRules(),
      Promise.all((options.specs ?? []).map((typed) => storeSpec(repository, store, typed))),
    ]);
    const { base, head, baseTip } = selection;
    const { rulesFrom } = options;
    const rules = rulesFrom === undefined || rulesFrom === "disk" ? baseTip : await commitNamed(repository, rulesFrom);
    const rulesTree = rulesFrom === "disk" ? await workTree.workingTree() : rules.tree;
    const trees = { base: base.id, head: head.id, baseTree: base.tree, headTree: head.tree, rulesTree };
    return { ...selection, snapshot: { store: store.path, workDir: repository.root, ...trees, localRules, specs, paths, omit } };
  });
}
