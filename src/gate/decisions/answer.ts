import type { Decision, Report } from "../review/report.ts";
import { clip, oneLine } from "../text.ts";

export const CHOICES = ["override", "revise", "simplify", "cancel", "dismiss"] as const;
export type Choice = (typeof CHOICES)[number];

export const PLAN_CHOICES = {
  override: "Pass this exact plan, blockers and all. It needs a reason.",
  revise: "Get a draft for each blocker, and one more iteration.",
  simplify: "The same, with a proposal for a smaller plan.",
  cancel: "End the loop. The plan does not pass.",
};

export const REVIEW_CHOICES = {
  override: "Pass exactly this change, with these findings and gaps on the record. It needs a reason.",
  cancel: "Close the question without passing the change. A later review that passes still counts.",
  dismiss:
    'Set findings aside until their code changes. Start with their ids: `"CR-003, CR-004: the caller checks this"`.',
};

/** What `decide` sends. A person sends nothing, a string for the reason, or some of these fields. */
export interface AnswerPayload {
  reason?: string;
  by?: string;
  /** The id of the finding to dismiss, or several with commas between them. */
  finding?: string;
  channel?: string;
  receipt?: string;
  /** Release 0.1 sent it from its prompt, for an answer that was meant for one text of a plan only. */
  planHash?: string;
}

export type ParsedAnswer = Required<Omit<AnswerPayload, "finding">> & { choice: Choice; findings: string[] };

const FIELDS = ["reason", "by", "finding", "channel", "receipt", "planHash"];

const SHAPES = 'Send nothing, a reason in double quotes, or {"reason": "…", "by": "…"}';

/** Null if the payloads have none of the accepted shapes. */
function fieldsOf(payloads: readonly unknown[]): AnswerPayload | null {
  const [payload, ...more] = payloads;
  if (more.length > 0) return null;
  if (payload === undefined || payload === null) return {};
  if (typeof payload === "string") return { reason: payload };
  if (Object.prototype.toString.call(payload) !== "[object Object]") return null;
  // A misspelt key is refused, or {"reasn": …} would be taken for an answer with no reason.
  const isValid = Object.entries(payload).every(([key, value]) => FIELDS.includes(key) && typeof value === "string");
  return isValid ? payload : null;
}

/** As in "CR-001, CR-002 and CR-005: the caller checks these". A colon or a dash ends the list. */
const SEVERAL_IDS = {
  idsThenReason: /^\s*(?<finding>CR-\d+(?:(?:[\s,;&+/]|and)+CR-\d+)*)[\s:,-]*(?<reason>.*)/is,
  split: (ids: string) => ids.split(/[\s,;&+/]|AND/),
  noReason: /^(?:CR-\d+|[\s,;:.-])*$/i,
};

/** How release 0.1 read a dismissal. The answers in its workflows' histories must still be read in this way. */
export const ONE_ID: typeof SEVERAL_IDS = {
  idsThenReason: /^\s*(?<finding>CR-\d+)[\s:,-]*(?<reason>.*)/is,
  split: (id) => [id],
  noReason: /^$/,
};

/** In the web UI it is easiest to start the reason with the findings' ids, as in "CR-003: the caller checks this". */
function withFinding(fields: AnswerPayload, idsThenReason: RegExp): AnswerPayload {
  if (fields.finding) return fields;
  const { finding, reason } = idsThenReason.exec(fields.reason ?? "")?.groups ?? {};
  return finding ? { ...fields, finding, reason } : fields;
}

/** Reads a signal's payloads, which may be anything that a person typed. */
export function readAnswer(
  choice: Choice,
  payloads: readonly unknown[],
  syntax = SEVERAL_IDS,
): { answer: ParsedAnswer; problem: string | null } {
  const given = fieldsOf(payloads);
  const fields = given && choice === "dismiss" ? withFinding(given, syntax.idsThenReason) : given;
  const text = (value: string | undefined, max: number) => clip(oneLine(value ?? ""), max);
  const ids = syntax.split(text(fields?.finding, 2000).toUpperCase());
  const answer = {
    choice,
    reason: text(fields?.reason, 2000),
    by: text(fields?.by, 200),
    findings: [...new Set(ids.filter(Boolean).map((id) => clip(id, 20)))],
    channel: text(fields?.channel, 20) || "signal",
    receipt: text(fields?.receipt, 40),
    planHash: text(fields?.planHash, 64),
  };
  if (!fields) return { answer, problem: `its payload was not understood. ${SHAPES}` };
  const lacksReason = choice === "dismiss" ? syntax.noReason.test(answer.reason) : answer.reason === "";
  const needsReason = choice === "override" || choice === "dismiss";
  if (needsReason && lacksReason) return { answer, problem: `${choice} needs a reason` };
  return { answer, problem: null };
}

/** A person's decision changes the outcome and nothing else: the verdict and the findings stay on the record. */
export function withDecision(report: Report, decision: Decision | null): Report {
  if (!decision || report.outcome === "passed") return report;
  return { ...report, decision, outcome: decision.choice === "override" ? "passed" : "blocked" };
}

/** Why a command or an answer that names no open finding has no effect. `givenId` is what it named in its place. */
export function needsOpenFinding(command: string, givenId?: string): string {
  const detail = givenId ? `and ${givenId} is not one` : "such as CR-003";
  return `${command} needs the id of an open finding, ${detail}`;
}
