// What workflows and their clients say to each other. It imports no SDK, so a command can load it at no cost.
import type { Judgement } from "../gate/judge.ts";
import type { Progress } from "../gate/progress.ts";
import type { Basis, Usage } from "../gate/report.ts";

/** The workflows that wait for people live here. Every command and worker polls it, in every release. */
export const WAITS_QUEUE = "review-gate-waits";

export const PROGRESS_QUERY = "progress";

/** A command hears of progress from its own worker, with no polling. */
export type ProgressSinks = { progress: { update(progress: Progress): void } };

export interface ReviewResult {
  judgement: Judgement;
  planner: Basis["planner"];
  usage: Usage;
}
