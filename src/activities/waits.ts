import { Context } from "@temporalio/activity";
import type { Payload } from "@temporalio/common";
import type { temporal } from "@temporalio/proto";
import type { Question } from "../gate/decisions/question.ts";
import { conclusionWithout, type VerdictBasis } from "../gate/decisions/verdict-basis.ts";
import type { PlanLoop } from "../gate/plan/loop.ts";
import { planReportOf } from "../gate/plan/report.ts";
import { planPage } from "../report/markdown/workflow-pages.ts";
import { archivePlan, archiveQuestion } from "./state/archive.ts";
import { ledgerOf } from "./state/ledger.ts";

/** When the server took a signal, and from whom. A workflow itself knows only when a worker delivered it. */
export interface SignalOrigin {
  atMs: number;
  identity: string;
  /** Someone had already asked for the workflow to be cancelled. */
  afterCancel: boolean;
  /** The signal's name, or null if its sender may not answer. Histories of release 0.1 do not have it. */
  vouchedName?: string | null;
}

interface Signal {
  name: string;
  atMs: number;
  payload: Payload | undefined;
}

/** Whether a signal came from someone who may answer. */
export type SignalCheck = (signal: Signal, run: { workflowId: string; startMs: number; earlier: Signal[] }) => boolean;

type HistoryEvent = temporal.api.history.v1.IHistoryEvent;

const timeOf = (event: HistoryEvent | undefined): number =>
  Number(event?.eventTime?.seconds) * 1000 + Math.floor((event?.eventTime?.nanos ?? 0) / 1e6);

const isSignal = (event: HistoryEvent): boolean => Boolean(event.workflowExecutionSignaledEventAttributes);

const signalOf = (event: HistoryEvent): Signal => ({
  name: event.workflowExecutionSignaledEventAttributes?.signalName ?? "",
  atMs: timeOf(event),
  payload: event.workflowExecutionSignaledEventAttributes?.input?.payloads?.[0],
});

/** The SDK's `fetchHistory` throws if any signal claims that its payload is in external storage. */
async function historyOf(execution: { workflowId: string; runId?: string }): Promise<HistoryEvent[]> {
  const { workflowService, options } = Context.current().client;
  const { namespace } = options;
  const events: HistoryEvent[] = [];
  let nextPageToken: Uint8Array | undefined;
  do {
    const page = await workflowService.getWorkflowExecutionHistory({ namespace, execution, nextPageToken });
    events.push(...(page.history?.events ?? []));
    nextPageToken = page.nextPageToken;
  } while (nextPageToken?.length);
  return events;
}

async function originOf(index: number, mayAnswer: SignalCheck): Promise<SignalOrigin> {
  const { workflowId = "", runId } = Context.current().info.workflowExecution ?? {};
  const events = await historyOf({ workflowId, runId });
  const event = events.filter(isSignal)[index];
  if (!event) throw new Error(`The history has no signal ${index} yet.`);
  const before = events.slice(0, events.indexOf(event));
  const signal = signalOf(event);
  const run = {
    workflowId,
    startMs: timeOf(events[0]),
    earlier: before.filter(isSignal).map(signalOf),
  };
  return {
    atMs: signal.atMs,
    identity: event.workflowExecutionSignaledEventAttributes?.identity ?? "",
    afterCancel: before.some((each) => each.workflowExecutionCancelRequestedEventAttributes),
    vouchedName: mayAnswer(signal, run) ? signal.name : null,
  };
}

interface WaitOptions {
  mayAnswer: SignalCheck;
  /** The cluster has other people's workflows too, any of which this worker may be handed. */
  isShared: boolean;
}

/** The local activities of the workflows that wait for people. Recorded histories have their names and arguments. */
export function waitActivities(home: string, { mayAnswer, isShared }: WaitOptions) {
  /** On a shared cluster, a machine archives only the questions and plans that are already in its ledger. */
  async function isOurs(kind: "plan" | "question", { repository, id }: PlanLoop | Question): Promise<boolean> {
    if (!isShared) return true;
    const known = await ledgerOf(home, repository).latest(kind, { id });
    return known !== null;
  }

  return {
    /** Returns a signal's origin. It keeps the name that it had in release 0.1, whose workflows may still be waiting. */
    postmarkOf: (index: number) => originOf(index, mayAnswer),
    async archivePlan(loop: PlanLoop) {
      if (await isOurs("plan", loop)) await archivePlan(home, loop);
    },
    async archiveQuestion(question: Question) {
      if (await isOurs("question", question)) await archiveQuestion(home, question);
    },
    // Waiting questions have this name in their histories.
    standingWithout: async (basis: VerdictBasis, ids: string[]) => conclusionWithout(basis, ids),
    renderPlanPage: async (loop: PlanLoop) => planPage(planReportOf(loop)),
  };
}
