import { WorkflowExecutionAlreadyStartedError, WorkflowUpdateFailedError } from "@temporalio/client";
import type { Ledger } from "../../activities/state/ledger.ts";
import { LIMITS } from "../../gate/limits.ts";
import type { PlanLoop } from "../../gate/plan.ts";
import { isOpen } from "../../gate/plan-rules.ts";
import { type Iteration, type PlanLoopInput, SUBMIT_UPDATE } from "../../workflows/messages.ts";
import type { Session } from "../session.ts";
import { archive, ifNotFound, lookAt, WAIT_OPTIONS, watch } from "../waits.ts";

export interface Found {
  loop: PlanLoop | null;
  running: boolean;
}

/** The loop as Temporal has it, or as the ledger does once Temporal has forgotten or lost it. */
export async function findLoop(session: Session, ledger: Ledger, id: string): Promise<Found> {
  const seen = await lookAt<PlanLoop>(session, id);
  if (seen?.state && seen.status === "running") return { loop: seen.state, running: isOpen(seen.state) };
  const filed = await ledger.latest("plan", { id });
  if (filed && isOpen(filed) && seen?.status === "terminated") {
    const cancelled = { ...filed, state: "cancelled" as const, version: filed.version + 1 };
    await archive(session, cancelled);
    return { loop: cancelled, running: false };
  }
  return { loop: filed, running: false };
}

/** Hands an iteration to the loop's workflow, starting one if need be. Null when something else got there first. */
export async function submit(
  session: Session,
  { loop, running }: Found,
  iteration: Iteration,
): Promise<PlanLoop | null> {
  const temporal = await session.temporal();
  const { id } = iteration.submitted;
  await temporal.attend();
  try {
    if (running) {
      const update = temporal.client.workflow
        .getHandle(id)
        .executeUpdate<PlanLoop, [Iteration]>(SUBMIT_UPDATE, { args: [iteration] });
      const next = await Promise.race([update, temporal.broken]);
      await archive(session, next);
      return next;
    }
    const input: PlanLoopInput = { previous: loop, first: iteration, waitMs: LIMITS.decisionMs };
    await temporal.client.workflow.start("planLoop", {
      ...WAIT_OPTIONS,
      workflowId: id,
      args: [input],
      staticSummary: "The review loop of a plan",
    });
    return (await lookAt<PlanLoop>(session, id))?.state ?? null;
  } catch (error) {
    if (error instanceof WorkflowUpdateFailedError || error instanceof WorkflowExecutionAlreadyStartedError)
      return null;
    return ifNotFound(error);
  }
}

/** Writes the draft that a `revise` or `simplify` has asked for, unless another worker does, and stays for it. */
export async function withDraft(session: Session, loop: PlanLoop): Promise<PlanLoop> {
  const isPending = (each: PlanLoop) => each.draft?.status === "pending" && isOpen(each);
  if (!isPending(loop)) return loop;
  session.progress.say("Drafting a way to address the blockers…");
  await (await session.temporal()).draft();
  return (await watch<PlanLoop>(session, loop.id, (each) => !isPending(each))) ?? loop;
}
