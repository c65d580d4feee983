// What workflows and their clients say to each other. It imports no SDK, so a command can load it at no cost.

import type { DraftTask, PlanTask } from "../activities/types.ts";
import type { Audit } from "../gate/audit/audit.ts";
import type { AuditSettings } from "../gate/audit/settings.ts";
import type { Model } from "../gate/cost/prices.ts";
import type { RecordedDismissal } from "../gate/decisions/dismissal.ts";
import type { Dismissed, Question } from "../gate/decisions/question.ts";
import type { VerdictBasis } from "../gate/decisions/verdict-basis.ts";
import type { PlanLoop, PlanVerdict } from "../gate/plan/loop.ts";
import type { Objections, PlanIdentity, PlanReviewer, Submitted } from "../gate/plan/rules.ts";
import type { Host } from "../gate/publishing/host.ts";
import type { Progress } from "../gate/review/progress.ts";
import type { Gap, Usage } from "../gate/review/report.ts";
import type { History } from "../gate/review/run/loaded-history.ts";
import type { PinnedChange, PushedChange } from "../gate/review/run/pinned-change.ts";
import type { OpenQuestion, Publication, Recorded } from "../gate/review/run/recorded.ts";
import type { Snapshot } from "../gate/review/snapshot.ts";
import type { Job, ReviewRequest, Survey } from "../gate/review/survey.ts";

/** The workflows that wait for people live here. Every command and worker polls it, in every release. */
export const WAITS_QUEUE = "review-gate-waits";

/** A fleet's workflows, and the activities that count against its cap on conversations. */
export const FLEET_QUEUE = "review-gate";

/** A fleet's steps around the reviewers. A host's queue is polled only by the workers that have a token for it. */
export const stepsQueueOf = (host: Host | null): string => `review-gate-${host ?? "steps"}`;

/** The drafts that anyone's plan asks for. On a shared cluster only a fleet polls it. */
export const DRAFTS_QUEUE = "review-gate-drafts";

/** Polled by a command that offers to write this one plan's draft on its own key. */
export const draftsQueueOf = (loopId: string): string => `${DRAFTS_QUEUE}-${loopId}`;

/** Each run gets an equal share of the fleet, whatever its size, and a review goes before an audit. */
export const priorityOf = (workflow: string, id: string) => ({
  fairnessKey: id.slice(0, 64),
  priorityKey: workflow === "audit" ? 4 : 3,
});

export const PROGRESS_QUERY = "progress";
export const STATE_QUERY = "state";
export const INPUT_QUERY = "input";
export const ITERATE_UPDATE = "iterate";

export const RESET_REFUSED =
  "This run was made by Reset, which cannot take back an answer or an iteration. The original run's result stands.";

/** A command learns of progress from its own worker, with no polling. */
export type ProgressSinks = { progress: { update(progress: Progress): void } };

export interface ReviewInput {
  change: PinnedChange | PushedChange;
  /** From a caller whose own ledger has the branch's reviews. */
  history?: History;
}

export interface ReviewOutcome {
  recorded: Recorded;
  /** Null when there was nothing to publish to. */
  publication: Publication | null;
  /** Null when nobody has to answer anything. */
  question: OpenQuestion | null;
  /** What went wrong after the report was recorded. */
  notices: string[];
}

export interface JudgeInput extends ReviewRequest {
  /** Set when the change has been surveyed already. */
  survey?: Survey | null;
}

/** An open finding, as a question shows it. */
export interface ShownFinding {
  id: string;
  /** Its severity, place and title, as plain text. */
  line: string;
  /** As plain text. This and `detail` are empty if the page has no room for the finding. */
  explanation: string;
  /** All of it, in Markdown. */
  detail: string;
}

/** Release 0.1 gave none of the optional fields, and had the whole review in `page`. */
export interface QuestionInput extends Pick<Question, "repository" | "track" | "subject" | "conclusion"> {
  /** What was reviewed and what was not, in Markdown. */
  page: string;
  gaps?: string[];
  findings?: ShownFinding[];
  basis?: VerdictBasis;
  dismissible: Pick<Dismissed, "finding" | "fingerprints" | "code">[];
  waitMs: number;
}

export interface PlanReviewInput {
  task: PlanTask;
  reviewers: { name: PlanReviewer; model: Model }[];
  /** The size of the longest prompt, without the request. */
  bytes: number;
  budgetUsd: number;
  advisoryRules: string[];
}

export type PlanReviewResult = Objections & { gaps: Gap[]; usage: Usage };

/** What a draft would need. The text is empty unless the iteration can escalate. */
export interface Drafting {
  text: string;
  model: Model;
  budgetUsd: number;
  timeoutMs: number;
}

export interface DraftInput {
  /** `runId` is the id of the plan's loop. */
  terms: Pick<Job, "runId" | "timeoutMs" | "fresh">;
  task: DraftTask;
  budgetUsd: number;
}

/** One text of a plan, which a command asks its loop to review. */
export interface Iteration {
  identity: PlanIdentity;
  hashes: Pick<PlanVerdict, "text" | "surroundings">;
  /** From a caller that keeps its own count, and otherwise 1. */
  number: number;
  review: PlanReviewInput;
  /** The command's own queue. Only its machine has the snapshot, and its key is the one to pay with. */
  taskQueue: string;
  drafting: Drafting;
}

/** The id of the child workflow that reviews an iteration. The loop's run is in it, so an old result fits no later run. */
export const planReviewId = ({ review }: Iteration, loopRunId: string): string =>
  `${review.task.job.runId}-${loopRunId}`;

export interface IterationResult {
  /** The run id of the iteration's job, so that the reply to one iteration cannot pass for another's. */
  runId: string;
  /** The loop has ended, or has stopped waiting for this review, before the verdict came. The text has to be sent again. */
  isTooLate: boolean;
  /** The verdict needs a person, who has to be asked by a new run. The command starts that. */
  isSuperseded: boolean;
  loop: PlanLoop | null;
  /** Set when the review could not be finished. It then used no iteration. */
  incomplete: { attempt: Submitted; gaps: Gap[] } | null;
  /** Null when the review's workflow failed, and only the command's own worker knows what it spent. */
  usage: Usage | null;
  /** What the report should say of the review, such as that a fallback model answered. */
  notices?: string[];
}

/** A loop's state, or its result, for as long as it has had no verdict. */
export interface NoVerdict {
  state: "no-verdict";
  previous: PlanLoop | null;
}

/** The result of a run that has ended so that a new one can ask about the loop's latest verdict. */
export interface Superseded {
  state: "superseded";
  previous: PlanLoop;
}

/** In the histories of release 0.1, the command reviewed the plan and handed in the verdict. */
export interface HandedIn {
  submitted: Submitted;
  page: string;
  drafting: Drafting;
}

export interface PlanLoopInput {
  /** The loop before this one, or this one if its last run was superseded or the server has lost it. */
  previous: PlanLoop | null;
  waitMs: number;
  first?: HandedIn;
  /** For a run that follows a superseded one, and so starts with no iteration. */
  inherited?: Pick<HandedIn, "page" | "drafting">;
}

export interface AuditInput extends AuditSettings {
  /** A schedule names a branch, whose tip is looked up at each run. */
  subject: { snapshot: Snapshot } | { url: string; branch: string; paths: string[] };
  /** The last audit. A schedule's own last result is used when this is null. */
  previous: Audit | null;
  /** What people have dismissed. Without it, the worker's own ledger is read. */
  dismissed?: RecordedDismissal[];
  /** Set when a long audit goes on in a new history: `previous` is then this audit so far. */
  resumed?: { spentUsd: number };
}
