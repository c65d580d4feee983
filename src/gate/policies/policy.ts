import type { Claim, Dropped, Finding, Severity } from "../finding.ts";
import type { ReviewerResult } from "../report.ts";
import type { Seat } from "../roster.ts";
import type { Facts, Survey } from "../survey.ts";

/** A verdict on the one scale that `failOn` speaks in. */
export type Level = "reject" | "needs-work" | "conditions" | "clear";

export interface Ruling {
  /** The policy's own word; null when it has none for an incomplete review. */
  verdict: string | null;
  level: Level;
  justification: string;
}

export interface Standing {
  open: readonly Finding[];
  reviewers: readonly ReviewerResult[];
  complete: boolean;
}

/** Who reviews, which findings count, and what the verdict is called. Whether a review is complete is not its say. */
export interface Policy {
  severityWords: Record<Severity, string>;
  roster(survey: Survey): Seat[];
  /** Whether a planner call may narrow the roster. */
  needsPlanner(survey: Survey): boolean;
  /** Whether this reviewer reads even a contained delta on a fix pass, with no finding of its own to settle. */
  readsEveryDelta(name: string, delta: Facts): boolean;
  /** The claim as it counts, or with the reason why it does not. */
  weigh(claim: Claim, survey: Survey): Claim | Dropped;
  verdict(standing: Standing): Ruling;
}
