import { CancellationScope, defineQuery, setHandler, workflowInfo } from "@temporalio/workflow";
import type { Answer } from "../gate/answer.ts";
import type { Question } from "../gate/question.ts";
import { type Accepted, Desk, records } from "./desk.ts";
import { type QuestionInput, STATE_QUERY } from "./messages.ts";
import { decisionText, howToAnswer, ignoredText, showPage, verbatim } from "./page.ts";

const CHOICES = {
  override: "Let exactly this change pass, with these findings and gaps on the record. It needs a reason.",
  cancel: "Leave the change blocked, and close the question.",
  dismiss: 'Set one finding aside on this branch. Give its id and a reason: "CR-003 the caller checks this".',
};

const HEADLINES = {
  open: "This review did not pass, and waits for a decision",
  answered: "Decided",
  expired: "Nobody answered in time",
  withdrawn: "Withdrawn: the branch has been reviewed again",
};

/**
 * The question that a blocked or incomplete review leaves open. It can wait for days across upgrades, so a change to
 * the order of its steps needs `patched`. Cancelling the workflow withdraws the question.
 */
export async function reviewQuestion({
  repository,
  track,
  page,
  dismissible,
  waitMs,
}: QuestionInput): Promise<Question> {
  const deadlineMs = workflowInfo().startTime.getTime() + waitMs;
  const answers = { accepted: [], ignored: [] };
  const question: Question = {
    id: workflowInfo().workflowId,
    repository,
    track,
    state: "open",
    decision: null,
    dismissed: [],
    answers,
  };
  const fingerprintsOf = (id: string) => dismissible.find(({ finding }) => finding === id)?.fingerprints;

  function show() {
    const dismissed = question.dismissed.map(
      ({ finding, by, reason }) => `${finding} was dismissed by ${by}: ${reason}`,
    );
    showPage([
      `## ${HEADLINES[question.state]}`,
      question.decision && decisionText(question.decision),
      dismissed.length > 0 && verbatim(dismissed.join("\n")),
      ignoredText(answers),
      page,
      question.state === "open" && howToAnswer(CHOICES, deadlineMs),
    ]);
  }

  function objection({ choice, finding }: Answer): string | null {
    if (question.state !== "open") return "the question is closed";
    if (choice !== "dismiss") return null;
    if (question.dismissed.some((each) => each.finding === finding)) return `${finding} is already dismissed`;
    if (!fingerprintsOf(finding)) return "dismiss needs the id of an open finding, such as CR-003";
    return fingerprintsOf(finding)?.length
      ? null
      : `${finding} quotes no code that is in the change, so only an override can pass it`;
  }

  function act({ choice, finding, by, reason, at, channel }: Accepted) {
    if (choice === "dismiss")
      question.dismissed.push({ finding, fingerprints: fingerprintsOf(finding) ?? [], by, reason, at, channel });
    else Object.assign(question, { state: "answered", decision: { choice, by, reason, at, channel } });
  }

  const desk = new Desk(answers, { choices: CHOICES, objection, onIgnored: show });
  setHandler(defineQuery<Question>(STATE_QUERY), () => question, { description: "The question, and its answers." });
  let withdrawn = false;
  CancellationScope.current().cancelRequested.catch(() => {
    withdrawn = true;
  });

  return CancellationScope.nonCancellable(async () => {
    while (question.state === "open") {
      show();
      const { expired } = await desk.serve(deadlineMs, () => withdrawn, act);
      if (question.state === "open" && (expired || withdrawn)) question.state = expired ? "expired" : "withdrawn";
      show();
      // The history has it too, and the next command files it from there.
      await records.archiveQuestion(question).catch(() => {});
    }
    return question;
  });
}
