// The history of a pull request. A job does the least that gives it a report: it repeats the one that is shown, judges
// again with no model, or reviews.
import { uniqueBy } from "../../gate/collections.ts";
import type { History, PullRequestFacts } from "../../gate/review/run/loaded-history.ts";
import { totalsSoFar } from "../../gate/stats/pull-request.ts";
import { refusalLine } from "../../report/comments/summary.ts";
import { questionsOn } from "../review/decisions.ts";
import type { OpenChange } from "../review/earlier-reviews.ts";
import { loadHistory } from "../review/load-history.ts";
import type { OpenQuestions } from "../review/questions.ts";
import type { Workspace } from "../workspace.ts";
import { refuseOutsidersReview, withCommentsOnly } from "./authority.ts";
import type { HostedPull } from "./locate.ts";
import { carryOverride } from "./override.ts";
import { type Recalled, recall, summaryHashes } from "./recall.ts";
import { restore } from "./restore.ts";
import { historyWithoutModel, type PullRequestJob } from "./without-model.ts";

async function factsOf(
  { hosted, restored, ledger, change }: PullRequestJob,
  recalled: Recalled,
): Promise<Omit<PullRequestFacts, "override">> {
  const { shown, lastHandledId, handledInThreads, replies, refused, ignored, warnings } = restored;
  const { memory, lost } = recalled;
  const inLedger = (await questionsOn(ledger, change.track)).flatMap(({ dismissed }) => dismissed);
  return {
    account: await hosted.forge.account(),
    shown: shown && {
      id: shown.report.id,
      head: shown.report.head,
      createdAt: shown.report.createdAt,
      shownAt: shown.shownAt,
      forgotten: shown.forgotten,
      warnings: shown.warnings,
    },
    dismissed: uniqueBy([...restored.dismissed, ...inLedger], ({ finding, at }) => `${finding} ${at}`),
    lastHandledId,
    handledInThreads,
    replies,
    refused,
    warnings,
    totals: totalsSoFar(memory, lost),
    ...summaryHashes(recalled),
    refusals: [...refused, ...ignored].map(refusalLine),
  };
}

export async function loadPullRequestHistory(
  { workspace, openQuestions }: { workspace: Workspace; openQuestions: OpenQuestions },
  hosted: HostedPull,
  opened: OpenChange,
  { isDryRun = false } = {},
): Promise<History> {
  const onlyByComment = !opened.view.rules.config.selfOverride;
  const open = onlyByComment ? { ...opened, ledger: withCommentsOnly(opened.ledger, opened.change.track) } : opened;
  const recalled = await recall(hosted, open);
  const job = { ...open, workspace, hosted, restored: await restore(hosted, open, recalled) };
  const withoutModel = await historyWithoutModel(job, isDryRun);
  if (!withoutModel) await refuseOutsidersReview(hosted);
  const history = withoutModel ?? (await loadHistory(workspace, openQuestions, open));
  const override = await carryOverride(workspace.home, open, recalled, job.restored);
  return {
    ...history,
    ledger: {
      ...history.ledger,
      decided: [...history.ledger.decided, ...override.decided],
      asksQuestion: history.ledger.asksQuestion && !onlyByComment,
      onlyByComment,
    },
    pullRequest: { ...(await factsOf(job, recalled)), override: override.earlier },
  };
}
