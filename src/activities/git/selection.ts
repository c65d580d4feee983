import { GateError } from "../../gate/errors.ts";
import { abridged, count } from "../../gate/text.ts";
import { type PullRequest, pullRequestOf } from "./ci.ts";
import {
  type Commit,
  commitNamed,
  defaultBranch,
  findCommits,
  mergeBase,
  type Repository,
  short,
} from "./repository.ts";
import { emptyTree } from "./store.ts";
import type { WorkTree } from "./work-tree.ts";

/** How the user named the change. With nothing given, it is worked out. */
export interface Naming {
  base?: string;
  head?: string;
  staged?: boolean;
  /** The files on disk, against `base` or else HEAD, whether or not they differ. */
  working?: boolean;
  /** One line of a pre-push hook's input. */
  push?: { localId: string; remoteRef: string; remoteId: string };
}

/** The two sides of a change. Where a side is no commit, its id is its tree's. */
export interface Selection {
  base: Commit;
  head: Commit;
  /** Where the rules come from. */
  baseTip: Commit;
  scope: string;
  /** The pull request or branch whose reviews follow one another. */
  track: string;
  notices: string[];
}

interface Sources {
  repository: Repository;
  workTree: WorkTree;
  env: NodeJS.ProcessEnv;
}

const loose = (tree: string): Commit => ({ id: tree, tree });

async function branchNamed({ git, branch }: Repository, ref: string): Promise<string | null> {
  if (ref === "HEAD") return branch;
  if (/^[0-9a-f]{40,}$|^-/.test(ref)) return null;
  const full = await git.run(["rev-parse", "--verify", "--symbolic-full-name", ref]);
  return /^refs\/(?:heads|remotes\/[^/]+)\/(.*)/.exec(full)?.[1] ?? null;
}

/** With `orphan`, a head that shares no history with the base is all new, and no mistake. */
async function commits(repository: Repository, baseRef: string, headRef: string, orphan = false): Promise<Selection> {
  const [baseTip, head] = await Promise.all([commitNamed(repository, baseRef), commitNamed(repository, headRef)]);
  const names = `${short(baseRef)} and ${short(headRef)}`;
  const [base, branch] = await Promise.all([
    mergeBase(repository, baseTip.id, head.id, names),
    branchNamed(repository, headRef),
  ]);
  if (!base && !orphan)
    throw new GateError(`${names} share no history, so they have no merge base. Name another --base.`);
  return {
    base: base ?? loose(emptyTree(repository)),
    head,
    baseTip,
    scope: `${branch ?? short(headRef)} against ${short(baseRef)}`,
    track: branch ?? head.id,
    notices: [],
  };
}

async function pullRequest(repository: Repository, pull: PullRequest, naming: Naming): Promise<Selection> {
  // Git prefers a tag or a branch called origin/main to the remote's, and a request's author names its branch.
  const refs = pull.base.map((ref) => ref.replace(/^origin\//, "refs/remotes/$&"));
  const found = await findCommits(repository.git, refs);
  const base = naming.base ?? refs.find((_, i) => found[i]) ?? refs[0] ?? "";
  const selection = await commits(repository, base, naming.head ?? pull.head);
  return pull.number
    ? { ...selection, scope: `#${pull.number} against ${short(base)}`, track: `#${pull.number}` }
    : selection;
}

async function pushed(repository: Repository, push: NonNullable<Naming["push"]>): Promise<Selection> {
  const track = push.remoteRef.replace(/^refs\/heads\//, "");
  const [known] = await findCommits(repository.git, [push.remoteId]);
  const fallback = known ? null : await defaultBranch(repository);
  // Pushing the default branch to a new remote compares it with itself, yet all of it is new there.
  const base = known?.id ?? (fallback?.ref === push.remoteRef ? undefined : fallback?.ref);
  const scope = `the push to ${track}`;
  if (base) return { ...(await commits(repository, base, push.localId, true)), scope, track };
  const nothing = loose(emptyTree(repository));
  return {
    base: nothing,
    baseTip: nothing,
    head: await commitNamed(repository, push.localId),
    scope,
    track,
    notices: [],
  };
}

async function commitsLeftOut(repository: Repository, head: Commit): Promise<string[]> {
  const target = await defaultBranch(repository);
  if (!target || target.tip.id === head.id) return [];
  const ahead = Number(await repository.git.run(["rev-list", "--count", `${target.tip.id}..${head.id}`]));
  if (ahead === 0) return [];
  const what = `${count(ahead, "commit")} on ${repository.branch ?? "this head"}`;
  return [
    `Only uncommitted work was reviewed. Left out: ${what}. Use --base ${short(target.ref)} to review the branch.`,
  ];
}

async function uncommitted(
  repository: Repository,
  head: Commit | null,
  tree: string,
  scope: string,
): Promise<Selection> {
  const base = head ?? loose(emptyTree(repository));
  const notices = head ? await commitsLeftOut(repository, head) : [];
  return { base, baseTip: base, head: loose(tree), scope, track: repository.branch ?? base.id, notices };
}

async function defaultBase(repository: Repository): Promise<string> {
  const target = await defaultBranch(repository);
  if (target) return target.ref;
  throw new GateError("There is no default branch here to compare with. Name one with --base.");
}

async function select({ repository, workTree, env }: Sources, naming: Naming): Promise<Selection> {
  if (naming.push) return pushed(repository, naming.push);
  const pull = naming.staged || naming.working ? null : pullRequestOf(env);
  if (pull && !naming.base) return pullRequest(repository, pull, naming);
  const [current = null] = await findCommits(repository.git, ["HEAD"]);
  if (naming.staged) return uncommitted(repository, current, await workTree.stagedTree(), "staged changes");
  if (naming.working && naming.base) {
    const selection = await commits(repository, naming.base, "HEAD");
    return {
      ...selection,
      head: loose(await workTree.changedTree()),
      scope: `the working tree against ${short(naming.base)}`,
    };
  }
  if (naming.base === undefined && naming.head === undefined) {
    const tree = await workTree.changedTree();
    if (tree !== current?.tree || naming.working) return uncommitted(repository, current, tree, "uncommitted changes");
    return commits(repository, await defaultBase(repository), "HEAD");
  }

  const head = naming.head ?? "HEAD";
  const [selection, dirty] = await Promise.all([
    pull
      ? pullRequest(repository, pull, { ...naming, head })
      : commits(repository, naming.base ?? (await defaultBase(repository)), head),
    current && workTree.differsFrom(current.id),
  ]);
  const leftOut = dirty && selection.head.id === current?.id;
  return leftOut
    ? { ...selection, notices: ["Uncommitted work was left out. Commit it, or review it without --base."] }
    : selection;
}

export async function selectChange(sources: Sources, naming: Naming): Promise<Selection> {
  const selection = await select(sources, naming);
  const nested = abridged(sources.workTree.leftOut);
  const notices = nested ? [`Left out ${nested}: git cannot record a nested repository that has no commit.`] : [];
  return { ...selection, notices: [...selection.notices, ...notices] };
}
