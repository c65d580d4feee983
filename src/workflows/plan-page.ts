import type { PlanLoop } from "../gate/plan.ts";
import { decisionText, howToAnswer, ignoredText, showPage, verbatim } from "./page.ts";

export const PLAN_CHOICES = {
  override: "Pass this exact plan, with its blockers on the record. It needs a reason.",
  revise: "Have the model draft a way to address each blocker, and allow one more iteration.",
  simplify: "The same, with a proposal for a smaller plan.",
  cancel: "End the loop. The plan does not pass.",
};

const HEADLINES: Record<PlanLoop["state"], string> = {
  escalated: "This plan keeps failing review, and waits for your decision",
  failed: "This plan failed review, and waits for its author to edit it. No question is open",
  passed: "This plan passed",
  overridden: "This plan passed by override",
  cancelled: "Cancelled",
  expired: "Expired: nothing happened in time",
};

const DRAFTS = { pending: "The draft is being written", ready: "The draft", failed: "No draft could be made" };

/** `findings` is the request, the history and the blockers, as the command rendered them. */
export function showPlanPage(
  { state, decision, draft, answers }: PlanLoop,
  findings: string,
  deadlineMs: number,
): void {
  showPage([
    `## ${HEADLINES[state]}`,
    decision && decisionText(decision),
    ignoredText(answers),
    findings,
    state === "escalated" && howToAnswer(PLAN_CHOICES, deadlineMs),
    draft && `### ${DRAFTS[draft.status]}\n\n${verbatim(draft.text)}`,
  ]);
}
