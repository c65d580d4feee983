import { isOpen } from "../gate/plan-rules.ts";
import type { Gate } from "../report/plan/gates.ts";
import { repositoryTag } from "./ids.ts";
import type { Session } from "./session.ts";
import { ifNotFound, isPlan, lookAt, type Wait } from "./waits.ts";

const KINDS = new Map<string, Gate["kind"]>([
  ["review", "review"],
  ["reviewQuestion", "review"],
  ["planReview", "plan"],
  ["planLoop", "plan"],
  ["audit", "audit"],
]);

const AT_ONCE = 8;

function waitingFor(wait: Wait): Pick<Gate, "about" | "waitsFor"> | null {
  if (!isPlan(wait)) return wait.state === "open" ? { about: wait.track, waitsFor: "decision" } : null;
  const about = `${wait.plan} on ${wait.branch}, iteration ${wait.iteration}`;
  return isOpen(wait) ? { about, waitsFor: wait.state === "escalated" ? "decision" : "edit" } : null;
}

/** The gates that are running or waiting: one by its id, a repository's, or with neither, all. */
export async function listGates(session: Session, only: { id?: string; repository?: string }): Promise<Gate[]> {
  const { client, pageOf } = await session.temporal();
  const runs: { workflowId: string; type: string; startTime: Date }[] = [];
  if (only.id) {
    const run = await client.workflow.getHandle(only.id).describe().catch(ifNotFound);
    if (run?.status.name === "RUNNING") runs.push(run);
  } else {
    const query = `ExecutionStatus = "Running" AND WorkflowType IN (${[...KINDS.keys()].map((type) => `"${type}"`).join(", ")})`;
    for await (const run of client.workflow.list({ query })) {
      if (run.parentExecution) continue;
      if (!only.repository || run.workflowId.split("-")[1] === repositoryTag(only.repository)) runs.push(run);
    }
  }

  async function gateOf({ workflowId: id, type, startTime }: (typeof runs)[number]): Promise<Gate[]> {
    const kind = KINDS.get(type);
    if (!kind) return [];
    const common = { id, kind, since: startTime.toISOString(), url: pageOf(id) };
    if (type !== "planLoop" && type !== "reviewQuestion") {
      // A listing lags behind a run that has just ended.
      const run = await client.workflow.getHandle(id).describe();
      const about = (await run.staticSummary()) ?? "";
      return run.status.name === "RUNNING" ? [{ ...common, state: "running", about, waitsFor: null, ignored: [] }] : [];
    }
    const wait = (await lookAt(session, id))?.state;
    const waiting = wait && waitingFor(wait);
    return waiting
      ? [
          {
            ...common,
            state: "waiting",
            ...waiting,
            ignored: wait.answers.ignored.map(({ choice, why, at }) => ({ choice, why, at })),
          },
        ]
      : [];
  }
  const gates: Gate[] = [];
  while (runs.length > 0) gates.push(...(await Promise.all(runs.splice(0, AT_ONCE).map(gateOf))).flat());
  return gates;
}
