import { unique } from "../../gate/collections.ts";
import { LIMITS } from "../../gate/limits.ts";
import type { Question } from "../../gate/question.ts";
import type { Report } from "../../gate/report.ts";
import { reviewPage } from "../../report/plan/pages.ts";
import type { QuestionInput } from "../../workflows/messages.ts";
import { reviewIdPrefix } from "../ids.ts";
import type { Session } from "../session.ts";
import { archive, ifNotFound, lookAt, WAIT_OPTIONS, watch, whereToAnswer } from "../waits.ts";
import type { Prepared } from "./prepare.ts";

/** Brings the ledger up to date with the answers given on the branch. On a shared cluster, other machines ask too. */
export async function catchUp(
  session: Session,
  { repository, track, ledger }: Prepared,
  open: readonly string[],
): Promise<void> {
  const { client, cluster } = await session.temporal();
  const runs: { workflowId: string; runId?: string }[] = [];
  if (!cluster.embedded) {
    const query = `WorkflowType = "reviewQuestion" AND WorkflowId STARTS_WITH "${reviewIdPrefix(repository.identity, track)}"`;
    for await (const run of client.workflow.list({ query })) {
      const known = await ledger.latest("question", { id: run.workflowId });
      if (!known || known.state === "open" || run.status.name === "RUNNING") runs.unshift(run);
    }
  }
  // A listing lags behind, so the ledger's open questions are looked at whatever it says.
  for (const { workflowId, runId } of [...runs, ...open.map((id) => ({ workflowId: id, runId: undefined }))]) {
    await lookAt(session, workflowId, runId);
  }
}

/** Closes the questions that this review replaces. An answer that got there first stands. */
export async function withdraw(
  session: Session,
  { repository, shelf, ledger }: Prepared,
  ids: readonly string[],
): Promise<void> {
  const { client } = await session.temporal();
  for (const id of ids.filter((each) => each.startsWith(reviewIdPrefix(repository.identity, shelf)))) {
    await client.workflow.getHandle(id).cancel().catch(ifNotFound);
    const last =
      (await watch<Question>(session, id, ({ state }) => state !== "open", AbortSignal.timeout(30_000))) ??
      (await ledger.latest("question", { id }));
    if (last?.state === "open") await archive(session, { ...last, state: "withdrawn" });
  }
}

export interface Asked {
  dismissed: number;
  hints: string[];
}

/** Opens the report's question, unless it is open or has been answered. It needs no worker until someone looks. */
export async function ask(session: Session, { repository, track }: Prepared, report: Report): Promise<Asked> {
  const { id } = report;
  const seen = await lookAt<Question>(session, id);
  if (seen?.state?.state !== "open" && !seen?.state?.decision) {
    const page = reviewPage(report);
    const dismissible = report.findings
      .filter(({ status }) => status === "open")
      .map(({ id: finding, claims }) => ({
        finding,
        fingerprints: claims.every(({ anchored }) => anchored) ? unique(claims.map((c) => c.fingerprint)) : [],
      }));
    const input: QuestionInput = {
      repository: repository.identity,
      track,
      page,
      dismissible,
      waitMs: LIMITS.decisionMs,
    };
    const { client } = await session.temporal();
    await client.workflow.start("reviewQuestion", {
      ...{ ...WAIT_OPTIONS, workflowId: id, args: [input], workflowIdConflictPolicy: "USE_EXISTING" },
      staticSummary: `A review is ${report.outcome}, and waits for a decision`,
    });
    const answers = { accepted: [], ignored: [] };
    await archive(session, {
      id,
      repository: repository.identity,
      track,
      state: "open",
      decision: null,
      dismissed: [],
      answers,
    });
  }
  const decide = `If it is wrong: review-gate decide ${id} override --reason "…" (or: dismiss CR-001 --reason "…")`;
  return {
    dismissed: seen?.state?.state === "open" ? seen.state.dismissed.length : 0,
    hints: [decide, ...(await whereToAnswer(session, id))],
  };
}

/** The question when it has ended, or while still open when one more finding has been dismissed. */
export async function awaitAnswer(session: Session, report: Report, asked: Asked): Promise<Pick<Question, "state">> {
  session.endProgress();
  const findings = report.findings.filter(({ status }) => status === "open").slice(0, 10);
  const lines = findings.map(({ id, severity, file, line, title }) => `${id} ${severity} ${file}:${line} ${title}`);
  for (const line of [
    ...lines,
    `The review is ${report.outcome}. Waiting for a decision on ${report.id}.`,
    ...asked.hints,
  ])
    session.progress.say(line);
  const isNews = ({ state, dismissed }: Question) => state !== "open" || dismissed.length > asked.dismissed;
  return (await watch(session, report.id, isNews)) ?? { state: "withdrawn" };
}
