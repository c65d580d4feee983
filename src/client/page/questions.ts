// Reads the waiting workflows for the decision page, and sends them its answers.
import { ledgerOf } from "../../activities/state/ledger.ts";
import { claimKey, type Question } from "../../gate/decisions/question.ts";
import { messageOf } from "../../gate/errors.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import type { ListedQuestion } from "../../report/html/decisions/list.ts";
import type { ShownReview } from "../../report/html/decisions/review.ts";
import type { AnswerResult, PostedAnswer } from "../../report/html/decisions/visit.ts";
import type { Temporal } from "../../worker/temporal.ts";
import { AnswerIgnored, sendAnswer } from "../../worker/waiting/answer.ts";
import { listQuestions } from "../../worker/waiting/gates.ts";
import { questionInputOf } from "../../worker/waiting/questions.ts";
import { isPlan, type Waiting } from "../../worker/waiting/state.ts";

function listed(state: Waiting, since: string): ListedQuestion {
  return {
    id: state.id,
    kind: isPlan(state) ? "plan" : "review",
    repository: state.repository,
    about: isPlan(state) ? `${state.plan} on ${state.branch}` : state.track,
    since,
  };
}

/** Those with these ids, or with none given, all of them. */
export async function waitingQuestions(temporal: Temporal, ids?: ReadonlySet<string>): Promise<ListedQuestion[]> {
  const filters = ids ? [...ids].map((id) => ({ id })) : [{}];
  const seen = await Promise.all(filters.map((filter) => listQuestions(temporal, filter)));
  return seen.flat().flatMap(({ state, since }) => (state ? listed(state, since) : []));
}

/** One id can have several reports, with fewer findings or other numbers. An answer covers what the question has. */
function isSubjectOf({ subject }: Question, { findings }: Report): boolean {
  const inReport = findings
    .filter(isOpen)
    .flatMap(({ id, claims }) => claims.map((claim) => `${id} ${claimKey(claim)}`));
  const asked = subject?.claims.map((claim) => `${claim.finding} ${claimKey(claim)}`);
  return inReport.sort().join() === asked?.sort().join();
}

async function reportOf({ home }: Temporal, question: Question): Promise<Report | null> {
  for await (const report of ledgerOf(home, question.repository).find("review", { id: question.id })) {
    if (isSubjectOf(question, report)) return report;
  }
  return null;
}

export async function shownReview(temporal: Temporal, question: Question, runId: string): Promise<ShownReview> {
  const [copy, report] = await Promise.all([
    questionInputOf(temporal, question.id, runId),
    reportOf(temporal, question),
  ]);
  return { question, runId, copy, report };
}

/** Sends the signal that `decide` sends. `onAccepted` gets the state that it leads to. */
export async function answerQuestion(
  temporal: Temporal,
  id: string,
  answer: PostedAnswer,
  onAccepted?: (state: Waiting) => void,
): Promise<AnswerResult> {
  const { choice, runId, ...fields } = answer;
  try {
    const { state } = await sendAnswer(temporal, id, choice, { ...fields, channel: "page" }, runId);
    onAccepted?.(state);
    return { answer, status: "accepted", why: "" };
  } catch (error) {
    if (error instanceof AnswerIgnored) return { answer, status: "refused", why: error.why };
    return { answer, status: "unconfirmed", why: messageOf(error) };
  }
}
