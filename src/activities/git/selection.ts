// Works out which change to review, from the user's options and the pull request that CI runs for.

import { abridged } from "../../gate/text.ts";
import type { PullRequest } from "./ci.ts";
import {
  compareCommits,
  comparePush,
  compareUncommitted,
  compareWholeBranch,
  defaultBase,
  type Push,
  type Selection,
  sideFromTree,
  startsMidBranch,
} from "./comparisons.ts";
import { type Commit, commitsNamed, defaultBranch, type Repository, short, withRefsResolved } from "./repository.ts";
import { emptyTree } from "./store.ts";
import type { WorkTree } from "./work-tree.ts";

export type { Selection };

/** How the user named the change. With nothing given, it is the whole branch, or the pull request in CI. */
export interface ChangeOptions {
  base?: string;
  head?: string;
  staged?: boolean;
  /** Staged, unstaged and untracked files alone, against HEAD. */
  uncommitted?: boolean;
  /** The files on disk, against `base` or else HEAD, whether or not they differ. */
  working?: boolean;
  push?: Push;
  /** The pull request that a CI job runs for. */
  pullRequest?: PullRequest | null;
}

interface Sources {
  repository: Repository;
  workTree: WorkTree;
}

/**
 * Git prefers a tag or a branch called origin/main to the remote's branch, and the author of a pull request chooses the
 * name of its branch. So the remote's branch is named in full.
 */
const baseRefsOf = (pull: PullRequest): string[] =>
  pull.base.map((ref) => (ref.startsWith("origin/") ? `refs/remotes/${ref}` : ref));

async function comparePullRequest(
  repository: Repository,
  pull: PullRequest,
  naming: ChangeOptions,
): Promise<Selection> {
  const refs = baseRefsOf(pull);
  const commits = await commitsNamed(repository, refs);
  const firstKnown = refs.find((_, i) => commits[i]);
  const base = naming.base ?? firstKnown ?? refs[0] ?? "";
  const selection = await compareCommits(repository, base, naming.head ?? pull.head);
  if (!pull.number) return selection;
  return {
    ...selection,
    scope: `#${pull.number} against ${short(base)}`,
    track: `#${pull.number}`,
  };
}

async function compareWorkingTree({ repository, workTree }: Sources, base: string): Promise<Selection> {
  const selection = await compareCommits(repository, base, "HEAD");
  const tree = await workTree.changedTree();
  const isPartial = await startsMidBranch(repository, selection);
  return {
    ...selection,
    head: sideFromTree(tree),
    scope: `the working tree against ${short(base)}`,
    reach: isPartial ? "some-commits" : "branch",
  };
}

/** Compares the commits that `--base` or `--head` name, and says so if that leaves out uncommitted work. */
async function compareNamedCommits(
  { repository, workTree }: Sources,
  naming: ChangeOptions,
  pull: PullRequest | null,
  current: Commit | null,
): Promise<Selection> {
  const head = naming.head ?? "HEAD";
  const comparing = pull
    ? comparePullRequest(repository, pull, { ...naming, head })
    : compareCommits(repository, naming.base ?? (await defaultBase(repository)), head);
  const [selection, isDirty] = await Promise.all([comparing, current ? workTree.differsFrom(current.id) : false]);
  const omitsUncommitted = isDirty && selection.head.id === current?.id;
  const isPartial = naming.base ? await startsMidBranch(repository, selection) : false;
  return {
    ...selection,
    reach: isPartial ? "some-commits" : "branch",
    omitsUncommitted,
    notices: omitsUncommitted ? ["Uncommitted work was left out. Commit it, or review it without --base."] : [],
  };
}

async function select(sources: Sources, naming: ChangeOptions): Promise<Selection> {
  const { repository, workTree } = sources;
  if (naming.push) return comparePush(repository, naming.push);

  const isOnDisk = naming.uncommitted || naming.working;
  const pull = naming.staged || isOnDisk ? null : (naming.pullRequest ?? null);
  if (pull && !naming.base) return comparePullRequest(repository, pull, naming);

  const [current = null] = await commitsNamed(repository, ["HEAD"]);
  if (naming.staged) return compareUncommitted(repository, current, await workTree.stagedTree(), "staged changes");
  if (naming.working && naming.base) return compareWorkingTree(sources, naming.base);
  if (isOnDisk) return compareUncommitted(repository, current, await workTree.changedTree(), "uncommitted changes");
  if (naming.base === undefined && naming.head === undefined) return compareWholeBranch(repository, workTree, current);
  return compareNamedCommits(sources, naming, pull, current);
}

function refsNamedIn({ base, head, push, pullRequest }: ChangeOptions): string[] {
  const ofPull = pullRequest ? [...baseRefsOf(pullRequest), pullRequest.head] : [];
  return [base, head, push?.localId, push?.remoteId, ...ofPull].filter((ref) => ref !== undefined);
}

export async function selectChange({ repository, workTree }: Sources, naming: ChangeOptions): Promise<Selection> {
  const resolved = await withRefsResolved(repository, refsNamedIn(naming));
  const selection = await select({ repository: resolved, workTree }, naming);
  const nested = abridged(workTree.leftOut);
  if (!nested) return selection;
  const notice = `Left out ${nested}: git cannot record a nested repository that has no commit.`;
  return { ...selection, notices: [...selection.notices, notice] };
}

/** The pull request or branch that a review with no options would cover. It does not read the working tree. */
export async function currentBranch(
  repository: Repository,
  pullRequest: PullRequest | null,
): Promise<Pick<Selection, "track" | "tip" | "start">> {
  const number = pullRequest?.number;
  if (number) return { track: `#${number}`, tip: null, start: null };
  const resolved = await withRefsResolved(repository);
  const [head] = await commitsNamed(resolved, ["HEAD"]);
  const target = await defaultBranch(resolved);
  return {
    track: repository.branch ?? head?.id ?? emptyTree(repository),
    tip: head?.id ?? null,
    start: (target?.tip ?? head)?.id ?? null,
  };
}
