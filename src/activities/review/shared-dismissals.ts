// A dismissal that was made on one branch holds on every other that has the same code. Commits cannot tell which those
// are, since a rebase or a squash leaves none of them.
import { partition } from "es-toolkit/array/partition";
import type { RecordedDismissal } from "../../gate/decisions/dismissal.ts";
import { fitting } from "../../gate/payload.ts";
import { thoseThatHold } from "../change/dismissals.ts";
import type { View } from "../change/view.ts";
import { commitsSince } from "../git/ancestry.ts";
import { auditAnswersTrack, isUnguardedTrack } from "../ids.ts";
import { allDismissals, type FiledDismissal } from "../state/dismissal-index.ts";
import { mayAdopt } from "./dismissal-authority.ts";
import { recordedDismissal } from "./dismissals.ts";
import { type OpenChange, tracksOf } from "./earlier-reviews.ts";

/** They travel in workflow payloads. A finding whose dismissal does not fit is reported again. */
const MOST_BYTES = 150_000;

/** Reviewers seldom report on a file outside the change, and each of these costs the time to read and index its file. */
const MOST_OUTSIDE_CHANGE = 20;

const filesOf = ({ code }: FiledDismissal): string[] => code?.claims.map(({ file }) => file) ?? [];

/** Whether a dismissal's file is in the tree. One that is about no file holds only in its own tree. */
async function treeFilter(view: View): Promise<(dismissal: FiledDismissal) => boolean> {
  const { headTree } = view.snapshot;
  const head = await view.tree(headTree);
  return (dismissal) => dismissal.code?.tree === headTree || filesOf(dismissal).some((file) => head.has(file));
}

/** Those that are worth looking for, judged by the names of their files alone. The change's own come first. */
async function nearChange(view: View, filed: readonly FiledDismissal[]): Promise<FiledDismissal[]> {
  const { files } = await view.change(null);
  const changed = new Set(files.flatMap(({ path, before }) => [path, before?.path]));
  const [inside, outside] = partition(filed, (each) => filesOf(each).some((file) => changed.has(file)));
  return [...inside, ...outside.filter(await treeFilter(view)).slice(0, MOST_OUTSIDE_CHANGE)];
}

/** Newest first. Those that name no code cannot be followed to another branch. */
const withCode = (filed: readonly FiledDismissal[]): FiledDismissal[] => filed.filter(({ code }) => code).reverse();

/** The dismissals of other branches and of audits that hold in this change. */
export async function sharedDismissals(open: OpenChange): Promise<RecordedDismissal[]> {
  const { home, change, root, branch, view } = open;
  const { approvers, selfOverride } = view.rules.config;
  const adopting = {
    approvers,
    selfOverride,
    track: change.track,
    isBinding: change.pullRequest !== null || root === null,
  };
  const tracks = tracksOf(branch);
  const all = await allDismissals(home, change.repository);
  const others = all.filter((each) => !tracks.includes(each.track) && mayAdopt(adopting, each));
  if (others.length === 0) return [];

  const near = await nearChange(view, withCode(others));
  if (near.length === 0) return [];

  const commits = await commitsSince(branch, branch.start, branch.tip ? [branch.tip] : []);
  const ownTrees = new Set(commits.map(({ tree }) => tree));
  const candidates = near.map((each) => ({
    ...recordedDismissal(each),
    needsSameSurroundings: !ownTrees.has(each.code?.tree ?? ""),
  }));
  return fitting(await thoseThatHold(view, candidates), { bytes: MOST_BYTES });
}

/** The dismissals that hold in an audited tree: of its own earlier audits, and of the changes that it has merged. */
export async function dismissalsForAudit(
  home: string,
  { repository, track }: { repository: string; track: string },
  view: View,
): Promise<RecordedDismissal[]> {
  const all = await allDismissals(home, repository);
  const filed = withCode(all.filter((each) => !isUnguardedTrack(each.track)));
  const candidates = filed.filter(await treeFilter(view)).map((each) => ({
    ...recordedDismissal(each),
    needsSameSurroundings: each.track !== auditAnswersTrack(track),
  }));
  return fitting(await thoseThatHold(view.slice([0, 0]), candidates), { bytes: MOST_BYTES });
}
