import { linesOf } from "../../gate/text.ts";
import { type Commit, findCommits, isObjectId, type Repository } from "./repository.ts";
import type { Store } from "./store.ts";

/** Beyond this many commits or reflog entries, an earlier review is found by its branch's name alone. */
const MAX_COMMITS = 10_000;

/** The history of a branch or a detached head, from git's reflogs. */
export interface BranchHistory {
  /** What the branch was called before it was renamed, unless another branch is called that now. */
  formerNames: string[];
  /** The commits that it has pointed to, including those that were amended or rebased away. */
  formerTips: string[];
  /** Few reviews need this, so it is read when it is asked for. */
  parent(): Promise<Parent | null>;
}

/** What was checked out when a branch began, and the commit that it began on. */
interface Parent {
  track: string;
  commit: string;
}

export const NO_BRANCH_HISTORY: BranchHistory = { formerNames: [], formerTips: [], parent: async () => null };

interface ReflogEntry {
  commit: string;
  checkout: { from: string; to: string } | null;
  renamedFrom: string | undefined;
}

const CHECKOUT_MESSAGE = /^checkout: moving from (\S+) to (\S+)$/;
const RENAME_MESSAGE = /^Branch: renamed refs\/heads\/(\S+) to /i;

function parseReflogEntry(line: string): ReflogEntry {
  const [commit = "", ...words] = line.split(" ");
  const message = words.join(" ");
  const [, from, to] = CHECKOUT_MESSAGE.exec(message) ?? [];
  return {
    commit,
    checkout: from && to ? { from, to } : null,
    renamedFrom: RENAME_MESSAGE.exec(message)?.[1],
  };
}

/** Newest first. It is empty for a ref that does not exist or has no reflog. */
async function reflogOf({ git }: Repository, ref: string): Promise<ReflogEntry[]> {
  const log = await git
    .run(["log", "--walk-reflogs", "--no-show-signature", `--max-count=${MAX_COMMITS}`, "--format=%H %gs", ref, "--"])
    .catch(() => "");
  return linesOf(log).map(parseReflogEntry);
}

const parentFrom = (entry: ReflogEntry | undefined): Parent | null =>
  entry?.checkout ? { track: entry.checkout.from, commit: entry.commit } : null;

async function historyOfDetachedHead(repository: Repository): Promise<BranchHistory> {
  const reflog = await reflogOf(repository, "HEAD");
  const lastCheckout = reflog.findIndex(({ checkout }) => checkout);
  const sinceCheckout = lastCheckout < 0 ? reflog : reflog.slice(0, lastCheckout + 1);
  return {
    formerNames: [],
    formerTips: sinceCheckout.map(({ commit }) => commit),
    parent: async () => parentFrom(reflog[lastCheckout]),
  };
}

async function historyOfBranch(repository: Repository, branch: string): Promise<BranchHistory> {
  const reflog = await reflogOf(repository, `refs/heads/${branch}`);
  const names = reflog.flatMap(({ renamedFrom }) => renamedFrom ?? []);
  const refs = names.map((name) => `refs/heads/${name}`);
  const inUse = refs.length > 0 ? await findCommits(repository.git, refs) : [];
  const firstName = names.at(-1) ?? branch;
  const firstCommit = reflog.at(-1)?.commit;
  const isFirstCheckout = ({ checkout, commit }: ReflogEntry) => checkout?.to === firstName && commit === firstCommit;
  return {
    formerNames: names.filter((_, i) => !inUse[i]),
    formerTips: reflog.map(({ commit }) => commit),
    async parent() {
      const headReflog = await reflogOf(repository, "HEAD");
      return parentFrom(headReflog.findLast(isFirstCheckout));
    },
  };
}

/** `track` is a branch's name or a commit's id. A commit has a past only while it is the detached head. */
export async function branchHistoryOf(repository: Repository, track: string): Promise<BranchHistory> {
  if (!isObjectId(track)) return historyOfBranch(repository, track);
  if (repository.branch) return NO_BRANCH_HISTORY;
  const [head] = await findCommits(repository.git, ["HEAD"]);
  return head?.id === track ? historyOfDetachedHead(repository) : NO_BRANCH_HISTORY;
}

/** The commits that the tips reach and `start` does not, children before parents. */
export async function commitsSince(
  { git }: Pick<Repository, "git">,
  start: string | null,
  tips: readonly string[],
): Promise<Commit[]> {
  if (tips.length === 0) return [];
  const revisions = start ? [...tips, `^${start}`] : tips;
  const input = `${revisions.join("\n")}\n`;
  const flags = ["--ignore-missing", "--topo-order", `--max-count=${MAX_COMMITS}`, "--no-commit-header"];
  const log = await git.run(["rev-list", ...flags, "--format=%H %T", "--stdin"], { input });
  return linesOf(log).map((line) => {
    const [id = "", tree = ""] = line.split(" ");
    return { id, tree };
  });
}

/** Those of the commits that are no ancestor of another. There is more than one only after a merge. */
export async function nearestAmong({ git }: Pick<Repository, "git">, commits: readonly Commit[]): Promise<Commit[]> {
  if (commits.length < 2) return [...commits];
  // `^<id>^@` leaves out all that a commit's parents reach.
  const input = commits.map(({ id }) => `${id}\n^${id}^@\n`).join("");
  const nearest = new Set(linesOf(await git.run(["rev-list", "--stdin"], { input })));
  return commits.filter(({ id }) => nearest.has(id));
}

const FILE_NAME_HEADER = /^(--- |\+\+\+ )("?[ab]\/|\/dev\/null)/;

/** The lines that a diff adds and removes, each with its sign and its file. */
async function editsBetween({ git }: Store, from: string, to: string): Promise<string[]> {
  const patch = await git.run(["diff-tree", "-r", "--patch", "--unified=0", "--no-renames", from, to]);
  const edits: string[] = [];
  let file = "";
  for (const line of linesOf(patch)) {
    if (line.startsWith("diff --git ")) file = line;
    const hasSign = line.startsWith("+") || line.startsWith("-");
    if (hasSign && !FILE_NAME_HEADER.test(line)) edits.push(`${line}\0${file}`);
  }
  return edits;
}

/** Whether every edit from one tree to a later one is still there in `head`. False if a tree has been pruned. */
export async function keepsEdits(store: Store, from: string, to: string, head: string): Promise<boolean> {
  try {
    const [made, since] = await Promise.all([editsBetween(store, from, to), editsBetween(store, head, to)]);
    const lacking = new Set(since);
    return !made.some((edit) => lacking.has(edit));
  } catch {
    return false;
  }
}
