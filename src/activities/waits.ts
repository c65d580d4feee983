import { Context } from "@temporalio/activity";
import type { PlanLoop } from "../gate/plan.ts";
import type { Question } from "../gate/question.ts";
import { archivePlan, archiveQuestion } from "./state/archive.ts";

interface Postmark {
  atMs: number;
  identity: string;
  /** Someone had already asked for the workflow to be cancelled. */
  afterCancel: boolean;
}

/** When the server took a signal, and from whom. A workflow knows only when a worker got round to it. */
async function postmarkOf(index: number): Promise<Postmark> {
  const { client, info } = Context.current();
  const { workflowId = "", runId } = info.workflowExecution ?? {};
  const events = (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  const event = events.filter((each) => each.workflowExecutionSignaledEventAttributes)[index];
  if (!event) throw new Error(`The history has no signal ${index} yet.`);
  const before = events.slice(0, events.indexOf(event));
  return {
    atMs: Number(event.eventTime?.seconds) * 1000 + Math.floor((event.eventTime?.nanos ?? 0) / 1e6),
    identity: event.workflowExecutionSignaledEventAttributes?.identity ?? "",
    afterCancel: before.some((each) => each.workflowExecutionCancelRequestedEventAttributes),
  };
}

/** Recorded histories name these, so their names and arguments stay as they are. */
export const waitActivities = (home: string) => ({
  postmarkOf,
  archivePlan: (loop: PlanLoop) => archivePlan(home, loop),
  archiveQuestion: (question: Question) => archiveQuestion(home, question),
});
