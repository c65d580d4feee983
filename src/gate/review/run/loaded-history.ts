import { unique } from "../../collections.ts";
import type { RecordedDismissal } from "../../decisions/dismissal.ts";
import type { Question } from "../../decisions/question.ts";
import type { Memory } from "../../publishing/memory.ts";
import type { EarlierOverride } from "../../publishing/override.ts";
import type { Totals } from "../../stats/totals.ts";
import type { Origin } from "../history.ts";
import type { Decision, Report } from "../report.ts";
import type { Prior, ReviewRequest, Survey } from "../survey.ts";
import type { PinnedChange } from "./pinned-change.ts";
import type { PortableReport, Recorded } from "./recorded.ts";
import type { ReviewResult } from "./result.ts";

/** Where a run's report comes from. */
export type ReportSource =
  | { kind: "judged"; result: ReviewResult }
  /** The same change was completely reviewed before. `firstRun` is set if that is still the branch's newest report. */
  | { kind: "stored"; portable: PortableReport; firstRun: Recorded["firstRun"] }
  /** The pull request already has the answer, so there is nothing to file. */
  | { kind: "published"; report: Report; decision: Decision | null; firstRun: Recorded["firstRun"] }
  /** A fleet has recorded it in a ledger of its own. */
  | { kind: "fleet"; recorded: Recorded };

/** All that a report's id stands for. */
export interface ReportIdentity {
  id: string;
  key: string;
  /** A hash of what went unreviewed. */
  missing: string;
  openClaims: string[];
}

/** What the ledger said when the review began. It travels with the review, whose later steps may run elsewhere. */
export interface LedgerFacts {
  origin: Origin;
  /** The key of this change with these dismissals. Null when `--prior` stands in for the ledger. */
  key: string | null;
  /** The newest report on the same track. */
  last: ReportIdentity | null;
  /** The branch's name, and those that it had before. */
  tracks: string[];
  /** For a review of part of a branch: the findings that the last review of that part had, whose files are not on disk. */
  findingsOfSamePart: string[];
  decided: Pick<Question, "id" | "subject" | "decision">[];
  /** The override of the branch's last version, of which a report that it does not cover has to say why. */
  override?: EarlierOverride;
  openQuestions: string[];
  /** How many dismissals the review is judged with. More by its end mean that it has to be judged again. */
  dismissals: number;
  /** False for a job that only answers a comment, which has to work with no Temporal server. */
  asksQuestion: boolean;
  /** Under `selfOverride: false`, nothing but a comment can decide a pull request. */
  onlyByComment?: boolean;
  /** False on a fleet whose caller has the branch's other reviews, and so alone can tell which this one replaces. */
  withdrawsQuestions: boolean;
  notices: string[];
}

/** What was on the pull request when the review began, once its new commands were answered. */
export interface PullRequestFacts extends Pick<Memory, "dismissed" | "handledInThreads" | "replies" | "refused"> {
  /** The id of the last comment in the conversation whose commands were applied or refused. */
  lastHandledId: number;
  /** The account whose comments were read. No other may publish, since it would not be believed next time. */
  account: number;
  /** The report that it showed, if that can be built on. */
  shown: (Pick<Report, "id" | "head" | "createdAt"> & Pick<Memory, "shownAt" | "forgotten" | "warnings">) | null;
  /** Why each command that had no effect had none, in words. That includes those of bots and outsiders. */
  refusals: string[];
  /** What a new review has to say of the findings that it could not be given. */
  warnings: string[];
  override: EarlierOverride | null;
  /** What its earlier jobs have cost and found. */
  totals: Totals;
  /** A hash of each summary comment, to tell when another job has written one. */
  summaries: string[];
  /** The comment to edit, with hashes of its text and, if it can be believed, of its memory. */
  summary: { id: number; text: string; memory: string | null } | null;
}

/** What earlier reviews and people's answers mean for this review. */
export interface History {
  prior: Prior | null;
  dismissed: RecordedDismissal[];
  /** The survey, if it is small enough to pass on. That saves the reviewers' first step. */
  survey: Survey | null;
  /** Set when no reviewer has to be asked. */
  known: ReportSource | null;
  ledger: LedgerFacts;
  pullRequest: PullRequestFacts | null;
}

export function requestFor(
  { request }: PinnedChange,
  { prior, dismissed }: Pick<History, "prior" | "dismissed">,
): ReviewRequest {
  return { ...request, prior, dismissed };
}

/** What has gone missing before this head was reviewed. Repeating the report that is shown adds nothing to that. */
export function warningsOn(
  report: Pick<Report, "head" | "createdAt">,
  { shown, warnings }: PullRequestFacts,
): string[] {
  const earlier = shown?.head === report.head ? shown.warnings : [];
  return unique(report.createdAt === shown?.createdAt ? earlier : [...earlier, ...warnings]);
}
