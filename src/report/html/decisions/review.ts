import { partition } from "es-toolkit";
import { REVIEW_CHOICES, withDecision } from "../../../gate/decisions/answer.ts";
import { DISMISSED } from "../../../gate/decisions/dismissal.ts";
import { dismissalEffect, needsAnswer } from "../../../gate/decisions/dismissal-effect.ts";
import { questionWords } from "../../../gate/decisions/overview.ts";
import type { Question } from "../../../gate/decisions/question.ts";
import type { Report } from "../../../gate/review/report.ts";
import { literal } from "../../plain-text.ts";
import { locationOf } from "../../words/finding.ts";
import { withDismissalsCounted } from "../../words/reviewers.ts";
import { findingLink } from "../finding.ts";
import { type Content, html, inline, list, section } from "../page.ts";
import { partsOf } from "../report.ts";
import { type Button, decisionForm, dismissalForm, LINK_TO_DECISION } from "./forms.ts";
import { subpage } from "./frame.ts";
import { repositoryName } from "./list.ts";
import { partsOfCopy, type ReportCopy } from "./report-copy.ts";
import { distanceTo } from "./time.ts";
import type { Visit } from "./visit.ts";

export interface ShownReview {
  question: Question;
  runId: string;
  copy: ReportCopy;
  /** Null when this machine's ledger does not have it. */
  report: Report | null;
}

const BUTTONS: Button[] = [
  {
    choice: "override",
    label: "Override: pass this change",
    tone: "warning",
    effect: REVIEW_CHOICES.override,
  },
  {
    choice: "cancel",
    label: "Cancel: close the question",
    tone: "bad",
    effect: REVIEW_CHOICES.cancel,
  },
];

const isDismissed = ({ dismissed }: Question, id: string): boolean => dismissed.some(({ finding }) => finding === id);

/** A result is shown at the top, so the visitor needs a way back to where they were among the findings. */
function linkBack({ question, copy }: ShownReview, { result }: Visit): Content {
  const ids = copy.dismissible.map(({ finding }) => finding);
  const answered = ids.indexOf(result?.answer.finding ?? "");
  const next = ids.slice(answered).find((id) => !isDismissed(question, id));
  return answered >= 0 && next ? html`Continue at ${findingLink(next)} · ` : null;
}

function stateOf(shown: ShownReview, visit: Visit): Content {
  const { question } = shown;
  const [, headline] = questionWords(question);
  const words = inline(`${dismissalEffect(question)} ${headline}.`);
  if (!needsAnswer(question)) return html`<p>${words}</p>\n`;
  const expiry = question.expiresAt && html` The question expires in ${distanceTo(question.expiresAt, visit.nowMs)}.`;
  return html`<p>${words}${expiry}</p>\n<p>${linkBack(shown, visit)}${LINK_TO_DECISION}</p>\n`;
}

/** The report with all that people have answered since. */
function withDismissalsAndDecision(report: Report, question: Question): Report {
  const { conclusion, decision } = question;
  const [gone, findings] = partition(report.findings, ({ id }) => isDismissed(question, id));
  const dropped = gone.flatMap(({ claims }) => claims.map((claim) => ({ ...claim, reason: DISMISSED })));
  const reviewers = withDismissalsCounted({ ...report, findings, dropped });
  return withDecision({ ...report, ...conclusion, findings, reviewers }, decision);
}

function dismissedItems({ question, report, copy }: ShownReview): Content[] {
  return question.dismissed.map(({ finding: id, by, reason }) => {
    const finding = report?.findings.find((each) => each.id === id);
    const about = finding
      ? `${locationOf(finding)} ${finding.title}`
      : copy.findings?.find((each) => each.id === id)?.line;
    return html`${inline(`${id} ${about ?? ""}`)}<div class="muted">${inline(`By ${by}: ${reason}`)}</div>`;
  });
}

export function reviewPage(shown: ShownReview, visit: Visit): string {
  const { question, runId, copy, report } = shown;
  const target = { id: question.id, runId };

  function footerOf({ id }: { id: string }): Content {
    if (question.state !== "open") return null;
    const canBeDismissed = copy.dismissible.some(
      ({ finding, fingerprints }) => finding === id && fingerprints.length > 0,
    );
    if (canBeDismissed) return dismissalForm(target, visit, id);
    return html`<p class="muted">It quotes no code, and an earlier release asked this question, so only an override can pass it.</p>`;
  }

  const parts = report
    ? partsOf(withDismissalsAndDecision(report, question), footerOf)
    : partsOfCopy(copy, question, footerOf);
  const { facts, verdict, notReviewed, findings, ...rest } = parts;
  return subpage(
    visit,
    `Review: ${report?.scope ?? question.track}`,
    html`<p class="muted">${repositoryName(question.repository)} · ${literal(question.track)}</p>\n`,
    verdict,
    stateOf(shown, visit),
    notReviewed,
    findings,
    section("Dismissed", list(dismissedItems(shown))),
    needsAnswer(question) ? decisionForm(target, visit, BUTTONS) : null,
    Object.values(rest),
    facts,
  );
}
