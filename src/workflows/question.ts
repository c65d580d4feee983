import { CancellationScope, defineQuery, patched, setHandler, workflowInfo } from "@temporalio/workflow";
import { needsOpenFinding, type ParsedAnswer, REVIEW_CHOICES } from "../gate/decisions/answer.ts";
import { passesByDismissal } from "../gate/decisions/dismissal-effect.ts";
import type { Ignored, Question } from "../gate/decisions/question.ts";
import { type AcceptedAnswer, AnswerInbox, localActivities } from "./decisions/inbox.ts";
import { showQuestion } from "./decisions/question-page.ts";
import { unlessReset } from "./decisions/reset.ts";
import { INPUT_QUERY, type QuestionInput } from "./messages.ts";

/**
 * The question that a blocked or incomplete review leaves open. It can wait for days across upgrades, so a change to
 * the order of its steps needs `patched`. Cancelling the workflow withdraws the question.
 */
export const reviewQuestion = (input: QuestionInput): Promise<Question> => unlessReset(() => ask(input));

async function ask(input: QuestionInput): Promise<Question> {
  const { repository, track, subject, conclusion, dismissible, basis, waitMs } = input;
  const { workflowId: id, firstExecutionRunId: runId, startTime } = workflowInfo();
  const deadlineMs = startTime.getTime() + waitMs;
  const question: Question = {
    id,
    runId,
    repository,
    track,
    subject,
    state: "open",
    decision: null,
    dismissed: [],
    conclusion,
    expiresAt: new Date(deadlineMs).toISOString(),
    answers: { accepted: [], ignored: [] },
  };
  let refusal: Ignored | null = null;
  const show = () => showQuestion(question, input, refusal);

  function objectionToDismissing(findingId: string): string | null {
    if (question.dismissed.some(({ finding }) => finding === findingId)) return `${findingId} is already dismissed`;
    const fingerprints = dismissible.find(({ finding }) => finding === findingId)?.fingerprints;
    if (!fingerprints) return needsOpenFinding("dismiss", findingId);
    if (fingerprints.length > 0) return null;
    return `${findingId} quotes no code, and an earlier release asked this question, so only an override can pass it`;
  }

  /** Why an answer cannot be accepted, or null if it can. */
  function objection({ choice, findings }: ParsedAnswer): string | null {
    if (question.state !== "open") return "the question is closed";
    if (choice === "cancel" && passesByDismissal(question)) {
      return "the dismissals already let this change pass, and they cannot be taken back";
    }
    if (choice !== "dismiss") return null;
    if (findings.length === 0) return needsOpenFinding("dismiss");
    const why = findings.map(objectionToDismissing).find(Boolean);
    if (!why) return null;
    return findings.length > 1 ? `${why}. Nothing was dismissed` : why;
  }

  async function applyAnswer({ choice, findings, by, reason, at, channel }: AcceptedAnswer) {
    refusal = null;
    if (choice !== "dismiss") {
      question.state = "answered";
      question.decision = { choice, by, reason, at, channel };
      return;
    }
    for (const each of dismissible) {
      if (findings.includes(each.finding)) question.dismissed.push({ ...each, by, reason, at, channel });
    }
    question.conclusion = undefined;
    if (!basis || !patched("standing")) return;
    // As an activity it is in the history, which then still replays after a policy has changed.
    const ids = question.dismissed.map(({ finding }) => finding);
    question.conclusion = await localActivities.standingWithout(basis, ids).catch(() => undefined);
  }

  function onIgnored(ignored: Ignored) {
    refusal = ignored;
    show();
  }

  const inbox = new AnswerInbox(question.answers, { choices: REVIEW_CHOICES, objection, onIgnored });
  inbox.answerQueries(() => question);
  setHandler(defineQuery(INPUT_QUERY), () => input, { description: "The review that the question is about." });

  return CancellationScope.nonCancellable(async () => {
    show();
    while (question.state === "open") {
      const ending = await inbox.takeAnswers(deadlineMs, () => false, applyAnswer);
      if (ending && question.state === "open") question.state = ending === "expired" ? "expired" : "withdrawn";
      show();
      // If this fails, the next command archives the question from the workflow's history.
      await localActivities.archiveQuestion(question).catch(() => {});
    }
    return question;
  });
}
