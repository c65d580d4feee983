// Which of the ledger's reviews are a change's own, whatever its branch was called when they ran.
import { unique, uniqueBy } from "../../gate/collections.ts";
import {
  hasSeen,
  newestFirst,
  type Origin,
  type ReviewEntry,
  reachesAsFar,
  unreplaced,
} from "../../gate/review/history.ts";
import type { Report } from "../../gate/review/report.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { View } from "../change/view.ts";
import { type BranchHistory, branchHistoryOf, commitsSince, keepsEdits, nearestAmong } from "../git/ancestry.ts";
import { pullRequestOf } from "../git/ci.ts";
import type { Git } from "../git/git.ts";
import { currentBranch } from "../git/selection.ts";
import { type Ledger, ledgerOf } from "../state/ledger.ts";
import type { Checkout } from "../workspace.ts";

/** A branch, and git in a repository that has its commits. */
export interface Branch extends Pick<PinnedChange, "track" | "tip" | "start"> {
  git: Git;
  past: BranchHistory;
}

/** A pinned change, opened on this machine. */
export interface OpenChange {
  change: PinnedChange;
  /** The state folder. */
  home: string;
  /** The working tree. Null on a fleet. */
  root: string | null;
  branch: Branch;
  view: View;
  ledger: Ledger;
}

export const tracksOf = ({ track, past }: Branch): string[] => [track, ...past.formerNames];

/** The branch's own reviews, and those of the work that it began from, newest first. */
async function reviewsOf(branch: Branch, entries: readonly ReviewEntry[]): Promise<ReviewEntry[]> {
  const { past, start, tip } = branch;
  const tracks = tracksOf(branch);
  const own = entries.filter(({ track }) => tracks.includes(track));
  // Once the branch has a review, what another branch goes on to do is no longer its past.
  const partedMs = own.find(({ narrowed }) => !narrowed)?.filedMs ?? Infinity;
  const others = entries.filter(({ track, filedMs }) => !tracks.includes(track) && filedMs < partedMs);
  if (others.length === 0) return own.sort(newestFirst);

  const tips = unique(tip ? [tip, ...past.formerTips] : past.formerTips);
  const commits = new Set((await commitsSince(branch, start, tips)).map(({ id }) => id));
  const parent = others.some(({ uncommitted }) => uncommitted) ? await past.parent() : null;
  const wasTakenAlong = ({ uncommitted, track, commit }: ReviewEntry) =>
    uncommitted && track === parent?.track && commit === parent.commit;
  const inherited = others.filter((entry) => commits.has(entry.commit ?? "") || wasTakenAlong(entry));
  return [...own, ...inherited].sort(newestFirst);
}

/** The newest review of each nearest ancestor that has one. Work that was reviewed and then committed counts. */
async function ancestorsAmong(entries: readonly ReviewEntry[], { branch, view }: OpenChange): Promise<ReviewEntry[]> {
  const newest = uniqueBy(entries.toSorted(newestFirst), ({ headTree }) => headTree);
  const byTree = new Map(newest.map((entry) => [entry.headTree, entry]));
  const same = byTree.get(view.snapshot.headTree);
  if (same) return [same];
  if (!branch.tip || entries.length === 0) return [];
  const commits = await commitsSince(branch, branch.start, [branch.tip]);
  const reviewed = commits.filter(({ tree }) => byTree.has(tree));
  const nearest = await nearestAmong(branch, reviewed);
  return nearest.flatMap(({ tree }) => byTree.get(tree) ?? []);
}

interface Earlier {
  /** The review that this one builds on. */
  prior: ReviewEntry;
  /** Reviews whose open findings the prior was never handed. */
  others: ReviewEntry[];
  /** The highest finding number that the branch has given out. */
  lastId: number;
}

/** The whole review of the change's nearest ancestor, or else the branch's newest. */
export async function earlierReviews(open: OpenChange): Promise<Earlier | null> {
  const { change, branch, ledger, view } = open;
  const tracks = tracksOf(branch);
  const entries = (await ledger.reviews())
    .filter(({ narrowed }) => !narrowed)
    // To a review that passes over uncommitted work, the others that did have missed nothing.
    .map((entry) => (change.omitsUncommitted ? { ...entry, omitsUncommitted: false } : entry));
  const isWideEnough = (entry: ReviewEntry) => reachesAsFar(entry, change);
  const [reviews, ancestors] = await Promise.all([
    reviewsOf(branch, entries),
    ancestorsAmong(entries.filter(isWideEnough), open),
  ]);
  const newest = reviews.find(isWideEnough);
  const ancestor = ancestors.find(({ track }) => tracks.includes(track)) ?? ancestors[0];

  // Uncommitted work or an amended commit is as good as an ancestor, for as long as none of it has been taken back.
  const isNewestNearer =
    newest &&
    ancestor &&
    hasSeen(newest, ancestor, tracks) &&
    (await keepsEdits(view.store, ancestor.headTree, newest.headTree, view.snapshot.headTree));
  const prior = isNewestNearer ? newest : (ancestor ?? newest ?? reviews[0]);
  if (!prior) return null;

  const current = unreplaced(reviews, tracks);
  const unseen = current.filter((entry) => !hasSeen(prior, entry, tracks));
  const merged = ancestors.filter((entry) => entry !== ancestor);
  return {
    prior,
    others: unique([...unseen, ...merged]).filter((entry) => entry !== prior),
    lastId: Math.max(0, ...current.map(({ lastId }) => lastId)),
  };
}

/** The other reviews of the branch that were filed while this one ran. On a pull request, only one of them is published. */
export async function overlappingReviews(ledger: Ledger, change: PinnedChange, origin: Origin): Promise<Report[]> {
  if (change.pullRequest) return [];
  // On a fleet, `seenMs` is about the caller's ledger and not this one.
  const sinceMs = change.request.job.snapshot.remote ? origin.startedMs : origin.seenMs;
  const overlapping = (await ledger.reviews())
    .filter(({ track, narrowed }) => track === change.track && !narrowed)
    .filter(({ filedMs, startedMs }) => filedMs > sinceMs && startedMs !== origin.startedMs);
  return Promise.all(overlapping.map(ledger.review));
}

/** What a bare `review` would take for the branch or pull request here, and its reviews, newest first. */
export async function currentReviews(
  checkout: Checkout,
): Promise<{ track: string; tracks: string[]; reviews: ReviewEntry[] }> {
  const repository = await checkout.repository();
  const current = await currentBranch(repository, pullRequestOf(checkout.env));
  const branch = { ...current, git: repository.git, past: await branchHistoryOf(repository, current.track) };
  const entries = await ledgerOf(checkout.home, repository.identity).reviews();
  return {
    track: current.track,
    tracks: tracksOf(branch),
    reviews: await reviewsOf(branch, entries),
  };
}
