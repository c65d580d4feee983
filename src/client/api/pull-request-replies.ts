// Answers the commands on a pull request, after its verdict has been published. Nothing here can change that verdict.

import type { HostedPull } from "../../activities/pull-request/locate.ts";
import { publishPayments } from "../../activities/pull-request/publish.ts";
import { recall } from "../../activities/pull-request/recall.ts";
import { owedReplies, replyOnce } from "../../activities/pull-request/replies.ts";
import { openChange } from "../../activities/review/load-history.ts";
import { ANSWER_BUDGET_USD } from "../../gate/ask/explanation.ts";
import { messageOf } from "../../gate/errors.ts";
import { isOfDraft } from "../../gate/publishing/draft.ts";
import { publicReason } from "../../gate/publishing/failure.ts";
import type { CommandOutcome, Reply } from "../../gate/publishing/reply.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import { costIn, type Payment } from "../../gate/stats/totals.ts";
import { type AskResult, answerText, outcomeText, replyComment } from "../../report/comments/reply.ts";
import type { Session } from "../session.ts";

interface Answering {
  session: Session;
  change: PinnedChange;
  /** The report that the pull request shows. */
  report: Report;
  /** What the job's review has left of the budget. All of its answers share that. */
  budgetUsd: number;
  payments: Payment[];
}

async function answerTo(question: CommandOutcome & { kind: "question" }, answering: Answering): Promise<AskResult> {
  const { session, change, report, payments } = answering;
  const finding = report.findings.filter(isOpen).find(({ id }) => id === question.finding);
  if (!finding) return { why: "it is no longer open." };
  if (isOfDraft(report)) return { why: "this is a draft. Mark it as ready, and ask again." };
  const budgetUsd = Math.min(ANSWER_BUDGET_USD, answering.budgetUsd - costIn(payments));
  if (budgetUsd <= 0) return { why: "this job has spent its budget. Ask again." };

  const { askAbout } = await import("./ask.ts");
  session.progress.say(`Asking about ${finding.id}…`);
  const result = await askAbout(session, change, finding, question.text, { budgetUsd, reportId: report.id });
  const { costUsd } = result.usage;
  const id = `ask ${change.request.job.runId} ${payments.length}`;
  if (costUsd > 0) payments.push({ id, at: new Date().toISOString(), purpose: "ask", costUsd });
  return "gap" in result ? { why: result.gap.reason } : result.value;
}

async function textOf(reply: Reply, answering: Answering): Promise<string> {
  function failed(error: unknown): AskResult {
    answering.session.signal.throwIfAborted();
    answering.session.progress.say(messageOf(error));
    return { why: publicReason(error) };
  }
  const parts: string[] = [];
  for (const outcome of reply.outcomes) {
    if (outcome.kind !== "question") parts.push(outcomeText(outcome));
    else parts.push(answerText(outcome.finding, await answerTo(outcome, answering).catch(failed)));
  }
  return replyComment(reply, parts);
}

/** Posts the replies that the summary says are owed. A failure is only logged, and the next job tries again. */
export async function replyToCommands(session: Session, hosted: HostedPull, change: PinnedChange, spentUsd: number) {
  const logAs = (what: string) => (error: unknown) => {
    session.signal.throwIfAborted();
    session.progress.say(`${what} ${messageOf(error)}`);
  };

  async function replyToAll(): Promise<void> {
    const open = await openChange(session, change);
    const recalled = await recall(hosted, open);
    const { memory, lost } = recalled;
    if (!memory || lost || memory.report.head !== hosted.pull.head) return;
    const answering: Answering = {
      session,
      change,
      report: memory.report,
      budgetUsd: open.view.rules.config.budgetUsd - spentUsd,
      payments: [],
    };
    for (const reply of owedReplies(memory.replies, recalled)) {
      const replying = replyOnce(hosted, reply, () => textOf(reply, answering));
      const isReplied = await replying.catch(logAs(`The reply to ${reply.by} was not posted.`));
      if (isReplied === false) session.progress.say(`Another job has taken the comment of ${reply.by} at ${reply.at}.`);
    }
    if (answering.payments.length === 0) return;
    await publishPayments(hosted, open, answering.payments).catch(logAs("The summary lacks the cost of the answers."));
  }
  await replyToAll().catch(logAs("The commands were not replied to."));
}
