import type { Conclusion } from "../review/report.ts";
import { abridged } from "../text.ts";
import type { Question } from "./question.ts";

const OUTCOMES: Record<Conclusion["outcome"], string> = {
  passed: "the next review passes",
  blocked: "the change is still blocked",
  incomplete: "the review is still incomplete. Run it again to have the rest reviewed",
  waiting: "the change still waits for a decision",
};

export const passesByDismissal = ({ conclusion }: Question): boolean => conclusion?.outcome === "passed";

/** A question stays open when dismissals let its review pass, so that more findings can be dismissed. */
export const needsAnswer = (question: Question): boolean => question.state === "open" && !passesByDismissal(question);

/** What the dismissals so far have done to the verdict, in a sentence. Empty when there are none. */
export function dismissalEffect({ dismissed, conclusion, decision, runId }: Question): string {
  if (dismissed.length === 0) return "";
  const findings = dismissed.map(({ finding }) => finding);
  const ids = abridged(findings, 10);
  if (!runId && !conclusion) return `Dismissed ${ids}. That holds in later reviews and audits, until the code changes.`;
  if (!conclusion) return `With ${ids} dismissed, review again for the new verdict: it costs nothing.`;
  const verdict = conclusion.verdict === null ? "there is no verdict" : `the verdict is ${conclusion.verdict}`;
  if (decision?.choice === "override") return `With ${ids} dismissed, ${verdict}.`;
  return `With ${ids} dismissed, ${verdict}, and ${OUTCOMES[conclusion.outcome]}.`;
}
