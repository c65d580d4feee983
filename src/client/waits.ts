import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkflowNotFoundError } from "@temporalio/client";
import { archivePlan, archiveQuestion } from "../activities/state/archive.ts";
import type { AnswerPayload, Choice } from "../gate/answer.ts";
import { GateError } from "../gate/errors.ts";
import type { PlanLoop } from "../gate/plan.ts";
import type { Question } from "../gate/question.ts";
import { STATE_QUERY, WAITS_QUEUE } from "../workflows/messages.ts";
import type { Session } from "./session.ts";

// The client's side of the workflows that wait for people.

export type Wait = PlanLoop | Question;

export const isPlan = (wait: Wait): wait is PlanLoop => "latest" in wait;

export interface Seen<T extends Wait> {
  status: "running" | "completed" | "terminated";
  /** Null when it was ended from outside, and so left no last word. */
  state: T | null;
}

/** A worker that dies with a task in hand holds the workflow up for this long. */
export const WAIT_OPTIONS = { taskQueue: WAITS_QUEUE, workflowTaskTimeout: "5s" } as const;

const POLL_MS = 300;
const ANSWER_MS = 60_000;

export const ifNotFound = (error: unknown): null => {
  if (error instanceof WorkflowNotFoundError) return null;
  throw error;
};

export const archive = ({ home }: Session, wait: Wait): Promise<void> =>
  isPlan(wait) ? archivePlan(home, wait) : archiveQuestion(home, wait);

/** How a workflow stands, with every answer sent so far taken into account. The ledger learns of it too. */
export async function lookAt<T extends Wait>(session: Session, id: string, runId?: string): Promise<Seen<T> | null> {
  const temporal = await session.temporal();
  const description = await temporal.client.workflow.getHandle(id, runId).describe().catch(ifNotFound);
  if (!description || description.taskQueue !== WAITS_QUEUE || description.parentExecution) return null;
  const handle = temporal.client.workflow.getHandle(id, description.runId);
  const { name } = description.status;
  if (name !== "RUNNING" && name !== "COMPLETED") return { status: "terminated", state: null };
  if (name === "RUNNING") await temporal.attend();
  const state: T = await Promise.race([
    name === "RUNNING" ? handle.query<T>(STATE_QUERY) : handle.result(),
    temporal.broken,
  ]);
  await archive(session, state);
  return { status: name === "RUNNING" ? "running" : "completed", state };
}

/** Stays until the workflow has ended or `isDone`. It outlasts a restart of the server, and polls only its history's length. */
export async function watch<T extends Wait>(
  session: Session,
  id: string,
  isDone: (state: T) => boolean,
  signal?: AbortSignal,
): Promise<T | null> {
  const temporal = await session.temporal();
  await temporal.attend();
  let [runId, length]: [string | undefined, number] = [undefined, 0];
  for (;;) {
    try {
      const description = await temporal.client.workflow.getHandle(id, runId).describe();
      runId = description.runId;
      const seen = description.historyLength === length ? null : await lookAt<T>(session, id, runId);
      if (seen && (seen.status !== "running" || (seen.state && isDone(seen.state)))) return seen.state;
      length = description.historyLength;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return null;
      if (error instanceof GateError) throw error;
    }
    await Promise.race([sleep(POLL_MS, undefined, { signal }), temporal.broken]);
  }
}

function closedBecause(seen: Seen<Wait>): string {
  const decision = seen.state?.decision;
  if (decision) return `it was already answered: ${decision.choice}, by ${decision.by} at ${decision.at}`;
  if (seen.state?.state === "withdrawn")
    return "the branch has been reviewed again, and `review-gate status` shows any newer question";
  return `it has ended (${seen.state?.state ?? seen.status})`;
}

/** Sends the same signal as the web UI does, and stays until it has taken effect. It throws if it was ignored. */
export async function sendAnswer(session: Session, id: string, choice: Choice, payload: AnswerPayload): Promise<Wait> {
  const ignored = (why: string) => new GateError(`${choice} was ignored for ${id}: ${why}.`);
  const before = await lookAt(session, id);
  if (!before) throw new GateError(`No question has the id ${id}. \`review-gate status\` lists those that are open.`);
  if (before.status !== "running") throw ignored(closedBecause(before));

  const receipt = randomUUID();
  const { client } = await session.temporal();
  await client.workflow
    .getHandle(id)
    .signal(choice, { ...payload, receipt })
    .catch(ifNotFound);
  const refusal = ({ answers }: Wait) => answers.ignored.find((each) => each.receipt === receipt)?.why;
  const taken = ({ answers }: Wait) => answers.accepted.includes(receipt);
  const state = await watch(
    session,
    id,
    (wait) => taken(wait) || !!refusal(wait),
    AbortSignal.timeout(ANSWER_MS),
  ).catch((error) => {
    if (error instanceof GateError) throw error;
    throw new GateError(
      `${choice} was sent to ${id}, but no worker has acted on it yet. Check with \`review-gate status ${id}\`.`,
    );
  });
  if (state && taken(state)) return state;
  throw ignored((state && refusal(state)) ?? closedBecause({ status: "terminated", state }));
}

/** Where to answer, for a notice. The embedded server's UI is up only while a command is. */
export async function whereToAnswer(session: Session, id: string): Promise<string[]> {
  const { pageOf, cluster } = await session.temporal();
  const page = pageOf(id);
  return page
    ? [`Answer in the web UI${cluster.embedded ? ", while `review-gate serve` or a --wait runs" : ""}: ${page}`]
    : [];
}
