import { REVIEW_CHOICES } from "../../gate/decisions/answer.ts";
import { dismissalEffect, needsAnswer } from "../../gate/decisions/dismissal-effect.ts";
import { questionOverview, questionWords } from "../../gate/decisions/overview.ts";
import type { Ignored, Question } from "../../gate/decisions/question.ts";
import { count } from "../../gate/text.ts";
import type { QuestionInput, ShownFinding } from "../messages.ts";
import {
  decisionText,
  howToAnswer,
  ignoredText,
  keepsOverview,
  postOverview,
  refusalText,
  showPage,
  verbatim,
} from "./page.ts";

/** A verdict and its justification are the policy's own words, and so need no escaping. */
function verdictText(question: Question): string {
  const { conclusion } = question;
  const verdict = dismissalEffect(question) || (conclusion && `${conclusion.verdict ?? "No verdict"}.`);
  return verdict ? `**${verdict}** ${conclusion?.justification ?? ""}` : "";
}

function dismissedText({ dismissed }: Question): string {
  if (dismissed.length === 0) return "";
  const lines = dismissed.map(({ finding, by, reason }) => `${finding}, by ${by}: ${reason}`);
  return `### Dismissed\n\n${verbatim(lines.join("\n"))}`;
}

function remainingText({ id }: Question, { page, findings }: QuestionInput, remaining: ShownFinding[]): string[] {
  if (!findings) return ["### The review, before any answer", page];
  const more = remaining.filter(({ detail }) => detail === "").length;
  const rest = `**${count(more, "more finding")} did not fit here.** \`review-gate show ${id}\` prints them all.`;
  return [page, ...remaining.map(({ detail }) => detail), more > 0 ? rest : ""];
}

/** `refusal` is the last answer, if that was ignored. */
export function showQuestion(question: Question, input: QuestionInput, refusal: Ignored | null): void {
  const { decision, dismissed, answers, expiresAt = "" } = question;
  const { gaps = [], findings = [] } = input;
  const remaining = findings.filter(({ id }) => !dismissed.some(({ finding }) => finding === id));
  const [, headline] = questionWords(question);
  showPage([
    refusalText(refusal),
    `## ${headline}`,
    verdictText(question),
    needsAnswer(question) ? howToAnswer(REVIEW_CHOICES, expiresAt) : "",
    decision ? decisionText(decision) : "",
    dismissedText(question),
    ...remainingText(question, input, remaining),
    ignoredText(answers),
  ]);
  if (keepsOverview()) postOverview(questionOverview(question, { gaps, findings: remaining }, refusal));
}
