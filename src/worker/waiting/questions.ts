// The client's side of `reviewQuestion`.
import { ledgerTrackOf, reviewIdPrefix } from "../../activities/ids.ts";
import type { Asked, Questions } from "../../activities/review/questions.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { dismissible } from "../../gate/decisions/dismissal.ts";
import { questionOverview } from "../../gate/decisions/overview.ts";
import { isNumberedAlike, type Question } from "../../gate/decisions/question.ts";
import { verdictBasisOf } from "../../gate/decisions/verdict-basis.ts";
import { LIMITS } from "../../gate/limits.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { OpenQuestion } from "../../gate/review/run/recorded.ts";
import { reviewLabels, reviewPage } from "../../report/markdown/workflow-pages.ts";
import { howToDecide } from "../../report/words/report.ts";
import { INPUT_QUERY, type QuestionInput } from "../../workflows/messages.ts";
import type { Temporal } from "../temporal.ts";
import { listedAs } from "./listing.ts";
import { archive, ifNotFound, linkTo, lookAt, WAIT_OPTIONS, watch, whereToAnswer } from "./state.ts";

const WITHDRAWAL_MS = 30_000;

/** Looks at every question on these tracks that the ledger does not have as closed, oldest first. */
async function lookAtListed(temporal: Temporal, repository: string, tracks: readonly string[]): Promise<void> {
  const closed = new Set<string | undefined>();
  for await (const { state, runId } of ledgerOf(temporal.home, repository).find("question", { track: tracks })) {
    if (state !== "open") closed.add(runId);
  }
  const ledgerTracks = tracks.flatMap((track) => [ledgerTrackOf(track, false), ledgerTrackOf(track, true)]);
  const ours = ledgerTracks.map((track) => `WorkflowId STARTS_WITH "${reviewIdPrefix(repository, track)}"`);
  const query = `WorkflowType = "reviewQuestion" AND (${ours.join(" OR ")})`;
  const runs = [];
  for await (const run of temporal.client.workflow.list({ query })) {
    if (!closed.has(run.runId)) runs.push(run);
  }
  runs.sort((a, b) => a.startTime.getTime() - b.startTime.getTime());
  for (const { workflowId, runId } of runs) await lookAt(temporal, workflowId, runId);
}

async function withdraw(temporal: Temporal, repository: string, id: string): Promise<Question | null> {
  await temporal.client.workflow.getHandle(id).cancel().catch(ifNotFound);
  const seen = await watch<Question>(temporal, id, () => false, { signal: AbortSignal.timeout(WITHDRAWAL_MS) });
  if (seen?.state) return seen.state;
  const filed = await ledgerOf(temporal.home, repository).latest("question", { id });
  if (filed?.state === "open") await archive(temporal, { ...filed, state: "withdrawn" });
  return null;
}

/** What both the workflow and the ledger are told of a new question. */
function topicOf({ repository, track }: PinnedChange, { report, subject }: Asked) {
  const { verdict, outcome, justification } = report;
  return {
    repository,
    track,
    subject,
    conclusion: { verdict, outcome, justification },
  };
}

const unanswered = (change: PinnedChange, asked: Asked): Question => ({
  ...topicOf(change, asked),
  id: asked.report.id,
  state: "open",
  decision: null,
  dismissed: [],
  answers: { accepted: [], ignored: [] },
});

/** Gives the id of its run. It needs no worker until someone looks at it. */
async function start(temporal: Temporal, change: PinnedChange, asked: Asked): Promise<string> {
  const { report, settings } = asked;
  const shown = reviewPage(report);
  const input: QuestionInput = {
    ...topicOf(change, asked),
    ...shown,
    basis: verdictBasisOf(report, settings),
    dismissible: report.findings.filter(isOpen).map((finding) => dismissible(report, finding)),
    waitMs: LIMITS.decisionMs,
  };
  const { firstExecutionRunId: runId } = await temporal.client.workflow.start("reviewQuestion", {
    ...WAIT_OPTIONS,
    ...reviewLabels(report, temporal.cluster.embedded),
    ...(await listedAs(temporal, questionOverview(unanswered(change, asked), shown, null))),
    workflowId: report.id,
    workflowIdConflictPolicy: "USE_EXISTING",
    args: [input],
  });
  return runId;
}

/** What one run of a question was asked about, for a machine whose ledger lacks the report. */
export async function questionInputOf(temporal: Temporal, id: string, runId: string): Promise<QuestionInput> {
  await temporal.serveWaiting();
  return temporal.client.workflow.getHandle(id, runId).query<QuestionInput>(INPUT_QUERY);
}

/** The report's id stands for its findings, but only the run stands for their numbers. */
function howToAnswer(report: Report, runId: string): string[] {
  const override = `To let it pass: ${howToDecide(report)}`;
  const finding = report.findings.find(isOpen);
  if (!finding) return [override];
  const dismiss = `review-gate decide ${report.id} dismiss ${finding.id} --reason "…" --run-id ${runId}`;
  return [override, `To dismiss a finding: ${dismiss}`];
}

function openQuestion(temporal: Temporal, report: Report, run: Omit<OpenQuestion, "hints">): OpenQuestion {
  const url = linkTo(temporal, report.id, run.runId);
  return { ...run, hints: [...howToAnswer(report, run.runId), ...whereToAnswer(temporal, url)] };
}

/** Files a question whose workflow has just been started. */
async function fileNew(temporal: Temporal, change: PinnedChange, asked: Asked, runId: string): Promise<OpenQuestion> {
  await archive(temporal, { ...unanswered(change, asked), runId });
  return openQuestion(temporal, asked.report, { runId, dismissed: 0, isNew: true });
}

export const reviewQuestions = (temporal: Temporal): Questions => ({
  async catchUp(repository, tracks, openIds) {
    if (!temporal.cluster.embedded) await lookAtListed(temporal, repository, tracks);
    // A listing lags behind, so the ledger's open questions are looked at whatever it says.
    for (const id of openIds) await lookAt(temporal, id);
  },

  withdraw: (repository, id) => withdraw(temporal, repository, id),

  async ask(change, asked) {
    const { report, subject, startedRunId } = asked;
    if (startedRunId) return fileNew(temporal, change, asked, startedRunId);
    const seen = await lookAt<Question>(temporal, report.id);
    let question = seen?.state;
    // A fresh review numbers its findings anew, and `dismiss CR-001` must mean the one that it shows.
    if (question?.state === "open" && !isNumberedAlike(question.subject, subject)) {
      question = await withdraw(temporal, change.repository, report.id);
    }
    if (question?.decision) return null;
    if (question?.state === "open" && question.runId) {
      return openQuestion(temporal, report, {
        runId: question.runId,
        dismissed: question.dismissed.length,
        isNew: false,
      });
    }
    return fileNew(temporal, change, asked, await start(temporal, change, asked));
  },
});
