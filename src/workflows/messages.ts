// What workflows and their clients say to each other. It imports no SDK, so a command can load it at no cost.
import type { DraftTask, PlanTask } from "../activities/types.ts";
import type { Judgement } from "../gate/judge.ts";
import type { PlanLoop } from "../gate/plan.ts";
import type { Objections, PlanReviewer, Submitted } from "../gate/plan-rules.ts";
import type { Model } from "../gate/prices.ts";
import type { Progress } from "../gate/progress.ts";
import type { Basis, Gap, Usage } from "../gate/report.ts";
import type { Job } from "../gate/survey.ts";

/** The workflows that wait for people live here. Every command and worker polls it, in every release. */
export const WAITS_QUEUE = "review-gate-waits";

/** Polled only by those who stay long enough to finish a draft. */
export const DRAFTS_QUEUE = "review-gate-drafts";

export const PROGRESS_QUERY = "progress";
export const STATE_QUERY = "state";
export const SUBMIT_UPDATE = "submit";

/** A command hears of progress from its own worker, with no polling. */
export type ProgressSinks = { progress: { update(progress: Progress): void } };

export interface ReviewResult {
  judgement: Judgement;
  planner: Basis["planner"];
  usage: Usage;
}

export interface QuestionInput {
  repository: string;
  track: string;
  /** The review, in Markdown. */
  page: string;
  dismissible: { finding: string; fingerprints: string[] }[];
  waitMs: number;
}

export interface PlanReviewInput {
  task: PlanTask;
  seats: { name: PlanReviewer; model: Model }[];
  /** The size of the longest prompt. */
  bytes: number;
  budgetUsd: number;
  advisoryRules: string[];
}

export type PlanReviewResult = Objections & { gaps: Gap[]; usage: Usage };

export interface DraftInput {
  terms: Pick<Job, "runId" | "timeoutMs" | "fresh">;
  task: DraftTask;
  budgetUsd: number;
}

/** What a command brings to a plan's loop. */
export interface Iteration {
  submitted: Submitted;
  /** The version of the loop that the command saw. */
  basedOn: number;
  /** The history and the blockers, in Markdown. */
  page: string;
  /** What a draft would need. The text is empty unless this iteration can escalate. */
  drafting: { text: string; model: Model; budgetUsd: number; timeoutMs: number };
}

export interface PlanLoopInput {
  /** The loop before this one, or this one as the ledger has it if the server has lost it. */
  previous: PlanLoop | null;
  first: Iteration;
  waitMs: number;
}
