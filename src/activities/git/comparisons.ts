// The kinds of comparison that a change can be: two commits, a push, uncommitted files, or a whole branch.

import { GateError } from "../../gate/errors.ts";
import type { Reach } from "../../gate/review/history.ts";
import { count } from "../../gate/text.ts";
import {
  type Commit,
  commitNamed,
  commitsNamed,
  defaultBranch,
  isObjectId,
  mergeBase,
  notACommit,
  type Repository,
  short,
} from "./repository.ts";
import { emptyTree } from "./store.ts";
import type { WorkTree } from "./work-tree.ts";

/** The two sides of a change. Where a side is not a commit, its id is that of its tree. */
export interface Selection {
  base: Commit;
  head: Commit;
  /** Where the rules come from. */
  baseTip: Commit;
  /** The change in words, such as "feature against main". */
  scope: string;
  /** The pull request or branch whose reviews follow one another. */
  track: string;
  /** The head commit, or the commit that uncommitted work is based on. Null before the first commit. */
  tip: string | null;
  /** The branch's own commits are those that this commit does not reach. Null when all commits are the branch's own. */
  start: string | null;
  reach: Reach;
  /** There is uncommitted work on the head, and the change leaves it out. */
  omitsUncommitted: boolean;
  notices: string[];
}

/** One line of a pre-push hook's input. */
export interface Push {
  localId: string;
  remoteRef: string;
  remoteId: string;
}

/** Makes a side of a change from a tree that belongs to no commit. */
export const sideFromTree = (tree: string): Commit => ({ id: tree, tree });

const BRANCH_REF = /^refs\/(?:heads|remotes\/[^/]+)\/(.*)/;

async function branchNamed({ git, branch }: Repository, ref: string): Promise<string | null> {
  if (ref === "HEAD") return branch;
  // Git would take a ref that starts with a dash for an option.
  if (isObjectId(ref) || ref.startsWith("-")) return null;
  const fullName = await git.run(["rev-parse", "--verify", "--symbolic-full-name", ref]);
  return BRANCH_REF.exec(fullName)?.[1] ?? null;
}

/** Compares a head with its merge base. With `allowUnrelated`, a head that has no merge base counts as all new. */
export async function compareCommits(
  repository: Repository,
  baseRef: string,
  headRef: string,
  { allowUnrelated = false } = {},
): Promise<Selection> {
  const [baseTip, head] = await commitsNamed(repository, [baseRef, headRef]);
  if (!baseTip) throw notACommit(repository, baseRef);
  if (!head) throw notACommit(repository, headRef);
  const names = `${short(baseRef)} and ${short(headRef)}`;
  const [base, branch] = await Promise.all([
    mergeBase(repository, baseTip, head, names),
    branchNamed(repository, headRef),
  ]);
  if (!base && !allowUnrelated) {
    throw new GateError(`${names} share no history, so they have no merge base. Name another --base.`);
  }
  return {
    base: base ?? sideFromTree(emptyTree(repository)),
    head,
    baseTip,
    scope: `${branch ?? short(headRef)} against ${short(baseRef)}`,
    track: branch ?? head.id,
    tip: head.id,
    start: base?.id ?? null,
    reach: "branch",
    omitsUncommitted: false,
    notices: [],
  };
}

/** Counts the commits that `commit` reaches and `target` does not. */
async function commitsAhead({ git }: Repository, target: Commit, commit: string): Promise<number> {
  if (target.id === commit) return 0;
  return Number(await git.run(["rev-list", "--count", `${target.id}..${commit}`]));
}

/** Whether the branch has commits from before the change's base. With no default branch to ask, it is assumed to. */
export async function startsMidBranch(repository: Repository, { start }: Selection): Promise<boolean> {
  if (start === null) return false;
  const target = await defaultBranch(repository);
  if (!target) return true;
  return (await commitsAhead(repository, target.tip, start)) > 0;
}

/** What the remote already has of a push. Null when it has none of it. */
async function baseOfPush(repository: Repository, push: Push): Promise<string | null> {
  const [remoteTip] = await commitsNamed(repository, [push.remoteId]);
  if (remoteTip) return remoteTip.id;
  const target = await defaultBranch(repository);
  // Pushing the default branch to a new remote would compare it with itself, yet all of it is new there.
  if (!target || target.ref === push.remoteRef) return null;
  return target.ref;
}

export async function comparePush(repository: Repository, push: Push): Promise<Selection> {
  const track = push.remoteRef.replace(/^refs\/heads\//, "");
  const scope = `the push to ${track}`;
  const base = await baseOfPush(repository, push);
  if (base) {
    const selection = await compareCommits(repository, base, push.localId, { allowUnrelated: true });
    const reach = (await startsMidBranch(repository, selection)) ? "work-in-progress" : "branch";
    return { ...selection, scope, track, reach };
  }
  const nothing = sideFromTree(emptyTree(repository));
  const head = await commitNamed(repository, push.localId);
  return {
    base: nothing,
    baseTip: nothing,
    head,
    scope,
    track,
    tip: head.id,
    start: null,
    reach: "branch",
    omitsUncommitted: false,
    notices: [],
  };
}

/** Compares a tree of files that are not committed with HEAD, which is null before the first commit. */
export async function compareUncommitted(
  repository: Repository,
  head: Commit | null,
  tree: string,
  scope: string,
): Promise<Selection> {
  const base = head ?? sideFromTree(emptyTree(repository));
  const target = head ? await defaultBranch(repository) : null;
  const ahead = target ? await commitsAhead(repository, target.tip, base.id) : 0;
  const leftOut = `${count(ahead, "commit")} on ${repository.branch ?? "this head"}`;
  const notice = `Only uncommitted work was reviewed. Left out: ${leftOut}. A bare \`review-gate review\` takes both.`;
  return {
    base,
    baseTip: base,
    head: sideFromTree(tree),
    scope,
    track: repository.branch ?? base.id,
    tip: head?.id ?? null,
    start: (target?.tip ?? head)?.id ?? null,
    reach: "work-in-progress",
    omitsUncommitted: false,
    notices: ahead > 0 ? [notice] : [],
  };
}

/** The ref to compare with when the user names none. */
export async function defaultBase(repository: Repository): Promise<string> {
  const target = await defaultBranch(repository);
  if (target) return target.ref;
  // When a repository has only one branch, that is its default, whatever it is called.
  const branches = await repository.git.run([
    "for-each-ref",
    "--count=2",
    "--format=%(refname)",
    "refs/heads",
    "refs/remotes",
  ]);
  const currentRef = `refs/heads/${repository.branch}`;
  if (branches.trim() === currentRef) return currentRef;
  throw new GateError(
    "There is no default branch here to compare with. Name one with --base, or review only what is not committed with --uncommitted.",
  );
}

/** Takes the branch and its uncommitted files together, so that an edit cannot hide what the commits contain. */
export async function compareWholeBranch(
  repository: Repository,
  workTree: WorkTree,
  current: Commit | null,
): Promise<Selection> {
  if (!current) {
    const selection = await compareUncommitted(repository, null, await workTree.changedTree(), "uncommitted changes");
    return { ...selection, reach: "branch" };
  }
  const base = await defaultBase(repository);
  const [selection, tree] = await Promise.all([compareCommits(repository, base, "HEAD"), workTree.changedTree()]);
  if (tree === current.tree) return selection;
  return {
    ...selection,
    head: sideFromTree(tree),
    scope: `${repository.branch ?? "HEAD"} with its uncommitted changes against ${short(base)}`,
  };
}
