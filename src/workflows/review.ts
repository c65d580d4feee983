// The whole story of a review. The `review` workflow runs it with an activity for each step (review/workflow.ts).
// When no reviewer has to be asked, a command runs the same steps directly, and so needs no server.
import type { ReviewSteps } from "../activities/types.ts";
import { deepestMessage } from "../gate/errors.ts";
import { notPublished, publicReason } from "../gate/publishing/failure.ts";
import { type History, requestFor } from "../gate/review/run/loaded-history.ts";
import { isPinned, type PinnedChange } from "../gate/review/run/pinned-change.ts";
import { hasQuestionsToUpdate } from "../gate/review/run/recorded.ts";
import type { ReviewResult } from "../gate/review/run/result.ts";
import type { JudgeInput, ReviewInput, ReviewOutcome } from "./messages.ts";

export interface Steps extends ReviewSteps {
  /** Has the reviewers read the change, and the rules judge it. */
  judge(input: JudgeInput): Promise<ReviewResult>;
}

/** Pin the change, load its history, review, record, publish, ask. A step whose result is in the input is skipped. */
export async function runReview(input: ReviewInput, steps: Steps): Promise<ReviewOutcome> {
  const change = isPinned(input.change) ? input.change : await steps.pin(input.change);
  if (input.history) return finishReview(change, input.history, steps);
  try {
    return await finishReview(change, await steps.loadHistory(change), steps);
  } catch (error) {
    // No caller may be left to do this, and an earlier pass of the same commit must not stand.
    if (change.pullRequest) await steps.publishFailure(change, publicReason(error)).catch(() => {});
    throw error;
  }
}

async function finishReview(change: PinnedChange, history: History, steps: Steps): Promise<ReviewOutcome> {
  const { ledger, pullRequest, survey } = history;

  const source = history.known ?? {
    kind: "judged",
    result: await steps.judge({ ...requestFor(change, history), survey }),
  };
  const recorded = await steps.record(change, { ledger, pullRequest }, source);

  // From here on a failure is reported beside the result, which has been paid for.
  const outcome: ReviewOutcome = {
    recorded,
    publication: null,
    question: null,
    notices: [],
  };
  if (pullRequest) {
    outcome.publication = await steps
      .publish(change, pullRequest, recorded)
      .catch((error) => ({ failure: notPublished(deepestMessage(error)), isSuperseded: false, remarks: [] }));
  }
  // The question of a newer head must not give way to this one's.
  if (hasQuestionsToUpdate(recorded) && !outcome.publication?.isSuperseded) {
    try {
      outcome.question = await steps.ask(change, recorded);
    } catch (error) {
      outcome.notices.push(deepestMessage(error));
    }
  }
  return outcome;
}
