import { loadHistory, openChange } from "../../activities/review/load-history.ts";
import { ask } from "../../activities/review/questions.ts";
import { reviewSteps } from "../../activities/review/steps.ts";
import type { Workspace } from "../../activities/workspace.ts";
import { type History, type LedgerFacts, type ReportSource, requestFor } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { OpenQuestion } from "../../gate/review/run/recorded.ts";
import { gapOfFailure, usageIn } from "../../gate/review/run-failure.ts";
import type { Prior } from "../../gate/review/survey.ts";
import { judgeWithoutModel } from "../../gate/review/without-model.ts";
import type { ReviewOutcome } from "../../workflows/messages.ts";
import { runReview, type Steps } from "../../workflows/review.ts";
import type { Session } from "../session.ts";
import { collectFleetResults, fileFleetResult } from "./fleet-results.ts";

const isRemote = ({ request }: PinnedChange): boolean => request.job.snapshot.remote !== null;

/** Records, publishes and asks in this process, for a review whose report is known. A fleet may have asked already. */
function finishHere(session: Session, change: PinnedChange, history: History, asked: OpenQuestion | null = null) {
  const startedRunId = asked?.isNew ? asked.runId : undefined;
  const steps: Steps = {
    ...reviewSteps(session.steps),
    judge: () => Promise.reject(new Error("Reviewers run only in a workflow.")),
    ask: (_, recorded) => ask(session, session.steps.openQuestions, change, recorded, startedRunId),
  };
  return runReview({ change, history }, steps);
}

async function inOwnWorkflow(session: Session, change: PinnedChange, history: History): Promise<ReviewOutcome> {
  const { job, prove } = change.request;
  const runs = await session.runs();
  return runs.run(
    "review",
    { change, history },
    {
      id: job.runId,
      summary: `Review of ${change.scope}`,
      work: prove ? "proof" : "review",
      onStart: session.onWorkflow,
    },
  );
}

/** Copies the fleet's report into this ledger, and publishes it unless the fleet has seen to that. */
async function finishAfterFleet(session: Session, change: PinnedChange, history: History, fleets: ReviewOutcome) {
  const { recorded, publication, question } = fleets;
  if (publication?.isSuperseded) {
    await fileFleetResult(session, { change, ledger: history.ledger }, fleets);
    return fleets;
  }
  const isPublished = publication !== null && publication.failure === null;
  const afterFleet: History = {
    ...history,
    known: { kind: "fleet", recorded },
    pullRequest: isPublished ? null : history.pullRequest,
  };
  const outcome = await finishHere(session, change, afterFleet, question);
  return isPublished ? { ...outcome, publication } : outcome;
}

/** The result of a review whose workflow could not finish: the checks and the prior, with a gap for each reviewer. */
export async function resultOfFailure(
  { surveys }: Workspace,
  change: PinnedChange,
  history: History,
  error: unknown,
): Promise<ReportSource> {
  const request = requestFor(change, history);
  const result = judgeWithoutModel(request, await surveys(request), () => gapOfFailure(error));
  return { kind: "judged", result: { ...result, usage: usageIn(error) } };
}

async function runFrom(session: Session, change: PinnedChange, history: History): Promise<ReviewOutcome> {
  if (history.known) return finishHere(session, change, history);

  let fleets: ReviewOutcome;
  try {
    if (!isRemote(change)) return await inOwnWorkflow(session, change, history);
    const { reviewOnFleet } = await import("./fleet-review.ts");
    fleets = await reviewOnFleet(session, change, history);
  } catch (error) {
    session.signal.throwIfAborted();
    return finishHere(session, change, { ...history, known: await resultOfFailure(session, change, history, error) });
  }
  return finishAfterFleet(session, change, history, fleets);
}

/** A review's outcome, with what its caller knew when it began. */
export interface FinishedReview extends ReviewOutcome {
  ledger: LedgerFacts;
  owesReplies: boolean;
}

/** `givenPrior` is from `--prior`. */
export async function runOnce(
  session: Session,
  change: PinnedChange,
  givenPrior: Prior | null,
): Promise<FinishedReview> {
  await collectFleetResults(session, change.repository, change);
  const history = givenPrior
    ? await loadHistory(session, session.steps.openQuestions, await openChange(session, change), givenPrior)
    : await reviewSteps(session.steps).loadHistory(change);
  const outcome = await runFrom(session, change, history);
  return { ...outcome, ledger: history.ledger, owesReplies: Boolean(history.pullRequest?.replies.length) };
}
