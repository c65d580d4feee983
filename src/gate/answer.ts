import type { Decision, Report } from "./report.ts";
import { clip, oneLine } from "./text.ts";

export const CHOICES = ["override", "revise", "simplify", "cancel", "dismiss"] as const;
export type Choice = (typeof CHOICES)[number];

/** What `decide` sends. A person sends nothing, a string for the reason, or some of these fields. */
export interface AnswerPayload {
  reason?: string;
  by?: string;
  /** The id of the finding to dismiss. */
  finding?: string;
  channel?: string;
  receipt?: string;
}

export type Answer = Required<AnswerPayload> & { choice: Choice };

const FIELDS = ["reason", "by", "finding", "channel", "receipt"];

const SHAPES = 'Send nothing, a reason in double quotes, or {"reason": "…", "by": "…"}';

function fieldsOf(choice: Choice, payloads: readonly unknown[]): AnswerPayload | null {
  const [payload, ...more] = payloads;
  if (more.length > 0) return null;
  if (payload === undefined || payload === null) return {};
  if (typeof payload === "string") {
    const [, finding, reason] = (choice === "dismiss" && /^\s*(CR-\d+)[\s:,-]*(.*)/is.exec(payload)) || [];
    return finding ? { finding, reason } : { reason: payload };
  }
  const isRecord = typeof payload === "object" && Object.prototype.toString.call(payload) === "[object Object]";
  // A misspelt key is refused, or {"reasn": …} would be taken for an answer with no reason.
  return isRecord && Object.entries(payload).every(([key, value]) => FIELDS.includes(key) && typeof value === "string")
    ? payload
    : null;
}

/** Reads a signal's payloads, which may be anything that a person typed. */
export function readAnswer(choice: Choice, payloads: readonly unknown[]): { answer: Answer; problem: string | null } {
  const fields = fieldsOf(choice, payloads);
  const text = (value: string | undefined, max: number) => clip(oneLine(value ?? ""), max);
  const answer = {
    choice,
    reason: text(fields?.reason, 2000),
    by: text(fields?.by, 200),
    finding: text(fields?.finding, 20).toUpperCase(),
    channel: text(fields?.channel, 20) || "signal",
    receipt: text(fields?.receipt, 40),
  };
  if (!fields) return { answer, problem: `its payload was not understood. ${SHAPES}` };
  const needsReason = choice === "override" || choice === "dismiss";
  return { answer, problem: needsReason && answer.reason === "" ? `${choice} needs a reason` : null };
}

/** A person's decision changes the outcome and nothing else: the verdict and the findings stay on the record. */
export function withDecision(report: Report, decision: Decision | null): Report {
  if (!decision || report.outcome === "passed") return report;
  return { ...report, decision, outcome: decision.choice === "override" ? "passed" : "blocked" };
}
