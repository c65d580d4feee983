// Lists the reviews, plans and audits that are running or waiting.
import { repositoryTag } from "../../activities/ids.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { unique } from "../../gate/collections.ts";
import { dismissalEffect, needsAnswer } from "../../gate/decisions/dismissal-effect.ts";
import type { Gate } from "../../report/terminal/gates.ts";
import type { Temporal } from "../temporal.ts";
import { ifNotFound, isPlan, lookAt, type Seen, type Waiting } from "./state.ts";

const KINDS = new Map<string, Gate["kind"]>([
  ["review", "review"],
  ["judgeChange", "review"],
  ["reviewQuestion", "review"],
  ["planLoop", "plan"],
  ["audit", "audit"],
]);

const AT_ONCE = 8;

function waitingFor(waiting: Waiting): Pick<Gate, "about" | "waitsFor" | "dismissalEffect"> {
  if (!isPlan(waiting)) {
    return {
      about: waiting.track,
      waitsFor: needsAnswer(waiting) ? "decision" : "review",
      dismissalEffect: dismissalEffect(waiting) || null,
    };
  }
  return {
    about: `${waiting.plan} on ${waiting.branch}, iteration ${waiting.iteration}`,
    waitsFor: waiting.state === "escalated" ? "decision" : "edit",
    dismissalEffect: null,
  };
}

async function gateOf(temporal: Temporal, id: string): Promise<Gate | null> {
  const run = await temporal.client.workflow.getHandle(id).describe().catch(ifNotFound);
  const kind = run && KINDS.get(run.type);
  if (!kind || run.status.name !== "RUNNING") return null;
  const since = run.startTime.toISOString();
  const seen = await lookAt(temporal, id);
  if (!seen || seen.status === "reviewing") {
    const about = (await run.staticSummary()) ?? "";
    return {
      id,
      runId: run.runId,
      kind,
      state: "running",
      waitsFor: null,
      about,
      dismissalEffect: null,
      since,
      url: temporal.pageOf(id),
      ignored: [],
    };
  }
  const { runId, status, state, url } = seen;
  if (status !== "running" || !state) return null;
  const ignored = state.answers.ignored.map(({ receipt: _, ...answer }) => answer);
  return { id, runId, kind, state: "waiting", ...waitingFor(state), since, url, ignored };
}

async function idsIn({ client, home }: Temporal, repository: string | undefined): Promise<string[]> {
  const types = [...KINDS.keys()].map((type) => `"${type}"`).join(", ");
  const query = `ExecutionStatus = "Running" AND WorkflowType IN (${types})`;
  const listed: string[] = [];
  for await (const run of client.workflow.list({ query })) {
    if (!run.parentExecution) listed.push(run.workflowId);
  }
  if (!repository) return listed;
  // A listing lags behind, so it can miss the gate that the last command left.
  const ledger = ledgerOf(home, repository);
  const newest = await Promise.all([ledger.latest("question", {}), ledger.latest("plan", {})]);
  const ids = unique([...newest.flatMap((waiting) => waiting?.id ?? []), ...listed]);
  return ids.filter((id) => id.split("-")[1] === repositoryTag(repository));
}

/** One workflow by its id, a repository's workflows, or with neither, all of them. */
interface Selection {
  id?: string;
  repository?: string;
}

async function readEach<T>(temporal: Temporal, only: Selection, read: (id: string) => Promise<T | null>): Promise<T[]> {
  const ids = only.id ? [only.id] : await idsIn(temporal, only.repository);
  const found: (T | null)[] = [];
  while (ids.length > 0) {
    const batch = ids.splice(0, AT_ONCE);
    found.push(...(await Promise.all(batch.map(read))));
  }
  return found.filter((each) => each !== null);
}

export const listGates = (temporal: Temporal, only: Selection): Promise<Gate[]> =>
  readEach(temporal, only, (id) => gateOf(temporal, id));

/** The reviews and plans that need a person's answer. */
export const listQuestions = (temporal: Temporal, only: Selection): Promise<Seen<Waiting>[]> =>
  readEach(temporal, only, async (id) => {
    const seen = await lookAt(temporal, id);
    if (seen?.status !== "running" || !seen.state) return null;
    return waitingFor(seen.state).waitsFor === "decision" ? seen : null;
  });

/** One branch's open questions and escalated plans. On a detached head, plans and reviews name it differently. */
export function openOnBranch(
  temporal: Temporal,
  repository: string,
  { tracks, planBranch }: { tracks: readonly string[]; planBranch: string },
): Promise<{ state: Waiting; runId: string }[]> {
  return readEach(temporal, { repository }, async (id) => {
    const seen = await lookAt(temporal, id);
    if (seen?.status !== "running" || !seen.state) return null;
    const { state, runId } = seen;
    const isOnBranch = isPlan(state)
      ? state.branch === planBranch && state.state === "escalated"
      : tracks.includes(state.track);
    return isOnBranch ? { state, runId } : null;
  });
}
