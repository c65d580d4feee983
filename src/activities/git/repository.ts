import { statSync } from "node:fs";
import { GateError, messageOf } from "../../gate/errors.ts";
import { type Git, gitAt, parseConfig } from "./git.ts";

/** The user's repository. It is only ever read. */
export interface Repository {
  git: Git;
  root: string;
  /** The path from the root to the folder that the command runs in, with a closing slash. */
  prefix: string;
  gitDir: string;
  objectsDir: string;
  /** Inside a git hook, this may be the hook's temporary index. */
  indexFile: string;
  excludeFile: string;
  objectFormat: string;
  shallow: boolean;
  /** Git's settings. Keys are in lower case, except for their subsections. */
  config: ReadonlyMap<string, string>;
  /** Null on a detached head. */
  branch: string | null;
  /** The name that the ledger files it under: its remote's address, or else the path of its git folder. */
  identity: string;
  /** The refs that have been looked up ahead, by `withRefsResolved`. Null stands for one that names no commit. */
  resolvedRefs: ReadonlyMap<string, Commit | null>;
}

export interface Commit {
  id: string;
  tree: string;
}

const SYSTEM_VARIABLE = /^(PATH|HOME|USERPROFILE|SystemRoot|XDG_CONFIG_HOME|SUDO_UID)$/;
const GIT_VARIABLE =
  /^GIT_(CONFIG_|DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|CEILING|DISCOVERY|EXEC_PATH).*$/;

/** Git with the user's own settings, and only those variables that locate them and the repository. */
export function userGit(cwd: string, env: NodeJS.ProcessEnv): Git {
  const inherited = Object.entries(env).filter(([name]) => SYSTEM_VARIABLE.test(name) || GIT_VARIABLE.test(name));
  return gitAt(cwd, Object.fromEntries(inherited));
}

const SCHEME = /^[a-z+]+:\/\//i;
const CREDENTIALS = /^[^/]*@/;
const HOST_WITH_COLON_OR_PORT = /^([^/:]+):(\d+\/)?/;
const GIT_SUFFIX = /(\.git)?\/*$/;

/** One spelling for the SSH and HTTPS forms of a remote, without credentials. */
export const remoteIdentity = (url: string): string =>
  url.replace(SCHEME, "").replace(CREDENTIALS, "").replace(HOST_WITH_COLON_OR_PORT, "$1/").replace(GIT_SUFFIX, "");

async function readLayout(git: Git) {
  const output = await git.run([
    "rev-parse",
    "--path-format=absolute",
    "--show-toplevel",
    "--show-prefix",
    "--git-dir",
    "--git-common-dir",
    "--git-path",
    "objects",
    "--git-path",
    "index",
    "--git-path",
    "info/exclude",
    "--show-object-format",
    "--is-shallow-repository",
    // With --revs-only, a HEAD that has no commit yet prints nothing instead of failing.
    "--revs-only",
    "--symbolic-full-name",
    "HEAD",
  ]);
  // Git prints one line for each option, in their order.
  const lines = output.split("\n");
  const nextLine = () => lines.shift() ?? "";
  return {
    root: nextLine(),
    prefix: nextLine(),
    gitDir: nextLine(),
    commonDir: nextLine(),
    objectsDir: nextLine(),
    indexFile: nextLine(),
    excludeFile: nextLine(),
    objectFormat: nextLine(),
    shallow: nextLine() === "true",
    headRef: nextLine(),
  };
}

/** Null on a detached head. */
async function branchOf(git: Git, headRef: string): Promise<string | null> {
  // Before the first commit, only `symbolic-ref` can name the branch.
  const ref = headRef || (await git.run(["symbolic-ref", "--quiet", "HEAD"], { allow: [1] }));
  return /^refs\/heads\/(.*)/.exec(ref)?.[1] ?? null;
}

async function readConfig(git: Git): Promise<Map<string, string>> {
  const settings = parseConfig(await git.run(["config", "--list", "-z"]));
  // To git, a key that has no value is true.
  return new Map(settings.map(({ key, value }) => [key, value ?? "true"]));
}

/** The address of `origin`, or else that of the first remote. */
function remoteUrl(config: ReadonlyMap<string, string>): string | undefined {
  const firstRemote = [...config].find(([key]) => /^remote\..*\.url$/.test(key));
  return config.get("remote.origin.url") ?? firstRemote?.[1];
}

export async function openRepository(cwd: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new GateError(`${cwd} is not a folder. Give -C the folder of a git repository.`);
  }
  const git = userGit(cwd, env);
  const [layout, config] = await Promise.all([readLayout(git), readConfig(git)]).catch((error) => {
    if (!/not a git repository|in a work tree/.test(messageOf(error))) throw error;
    throw new GateError(`${cwd} is not a git repository with a work tree. Run this inside one, or name one with -C.`);
  });
  const { commonDir, headRef, ...paths } = layout;
  const remote = remoteUrl(config);
  return {
    ...paths,
    git,
    config,
    branch: await branchOf(git, headRef),
    identity: remote ? remoteIdentity(remote) : commonDir,
    resolvedRefs: new Map(),
  };
}

/** The commit that each ref names, or null. The refs go through standard input, so none can be taken for an option. */
export async function findCommits(git: Git, refs: readonly string[]): Promise<(Commit | null)[]> {
  const singleLineRefs = refs.map((ref) => ref.replace(/[\n\0]/g, " "));
  const input = singleLineRefs.map((ref) => `${ref}^{commit}\n${ref}^{tree}\n`).join("");
  const output = await git.run(["cat-file", "--batch-check=%(objectname)"], { input });
  const ids = output.split("\n").map((line) => (/^[0-9a-f]+$/.test(line) ? line : null));
  return refs.map((_, i) => {
    const id = ids[2 * i];
    const tree = ids[2 * i + 1];
    return id && tree ? { id, tree } : null;
  });
}

/** The same in the user's repository, where the refs may have been looked up already. */
export async function commitsNamed(repository: Repository, refs: readonly string[]): Promise<(Commit | null)[]> {
  const { git, resolvedRefs } = repository;
  const areAllResolved = refs.every((ref) => resolvedRefs.has(ref));
  return areAllResolved ? refs.map((ref) => resolvedRefs.get(ref) ?? null) : findCommits(git, refs);
}

/**
 * Looks up these refs, HEAD and the default branch with one git command. Through the repository that it gives, they
 * keep those values even if the user commits meanwhile.
 */
export async function withRefsResolved(repository: Repository, more: readonly string[] = []): Promise<Repository> {
  const refs = ["HEAD", ...defaultBranchRefs(repository), ...more];
  const commits = await commitsNamed(repository, refs);
  return { ...repository, resolvedRefs: new Map(refs.map((ref, i) => [ref, commits[i] ?? null])) };
}

/** Whether a name is a full SHA-1 or SHA-256 id. */
export const isObjectId = (name: string): boolean => /^[0-9a-f]{40,}$/.test(name);

/** A ref or an id, as a person would say it. */
export const short = (ref: string): string =>
  isObjectId(ref) ? ref.slice(0, 10) : ref.replace(/^refs\/(heads|remotes)\//, "");

export function notACommit(repository: Repository, ref: string): GateError {
  const name = ref.replace(/^refs\/remotes\//, "");
  const remedy = repository.shallow
    ? "This is a shallow clone: fetch it, with its history"
    : "Check the name, or fetch it";
  return new GateError(`"${name}" is not a commit in this repository. ${remedy} (git fetch origin BRANCH).`);
}

/** The commit that a ref names. It is an error if there is none. */
export async function commitNamed(repository: Repository, ref: string): Promise<Commit> {
  const [commit] = await commitsNamed(repository, [ref]);
  if (!commit) throw notACommit(repository, ref);
  return commit;
}

/** Null when the two commits share no history. `names` is how an error message refers to them. */
export async function mergeBase(
  repository: Repository,
  base: Commit,
  head: Commit,
  names: string,
): Promise<Commit | null> {
  const id = (await repository.git.run(["merge-base", base.id, head.id], { allow: [1] })).trim();
  if (id === base.id) return base;
  if (id) return commitNamed(repository, id);
  if (!repository.shallow) return null;
  throw new GateError(
    `${names} have no merge base in this shallow clone. Run \`git fetch --unshallow\`, or in CI set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab).`,
  );
}

/** The usual names of a default branch, on the remote and then locally. */
function defaultBranchRefs({ config }: Repository): string[] {
  const configured = config.get("init.defaultbranch");
  const names = ["main", "master", configured, "trunk", "develop"].filter((name) => name !== undefined);
  const remoteRefs = ["HEAD", ...names].map((name) => `refs/remotes/origin/${name}`);
  const localRefs = names.map((name) => `refs/heads/${name}`);
  return [...remoteRefs, ...localRefs];
}

/** The branch that changes are merged into: the first of those that exists. */
export async function defaultBranch(repository: Repository): Promise<{ ref: string; tip: Commit } | null> {
  const refs = defaultBranchRefs(repository);
  const tips = await commitsNamed(repository, refs);
  for (const [i, ref] of refs.entries()) {
    const tip = tips[i];
    if (tip) return { ref, tip };
  }
  return null;
}
