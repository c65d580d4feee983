// A review as its caller sees it: from the options to the report, through any wait for a person.
import { isCi, pullRequestOf } from "../../activities/git/ci.ts";
import { runId } from "../../activities/ids.ts";
import { shownReport } from "../../activities/review/assemble.ts";
import { decisionFor, questionFacts } from "../../activities/review/decisions.ts";
import type { ReviewOptions } from "../../activities/review/options.ts";
import { pinChange } from "../../activities/review/pin.ts";
import { previewChange } from "../../activities/review/preview.ts";
import { readPrior } from "../../activities/review/prior.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { addUsage, NO_USAGE } from "../../gate/cost/usage.ts";
import { withDecision } from "../../gate/decisions/answer.ts";
import type { Question } from "../../gate/decisions/question.ts";
import { isLetThrough } from "../../gate/publishing/status.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Preview } from "../../gate/review/progress.ts";
import type { Report } from "../../gate/review/report.ts";
import { type PinnedChange, withoutFreshStart } from "../../gate/review/run/pinned-change.ts";
import type { OpenQuestion } from "../../gate/review/run/recorded.ts";
import type { Prior } from "../../gate/review/survey.ts";
import { locationOf } from "../../report/words/finding.ts";
import type { Session } from "../session.ts";
import { privateLinkLines, sayPrivateLink } from "./private-link.ts";
import { type FinishedReview, runOnce } from "./run-review.ts";

export interface Reviewed {
  report: Report;
  /** It is incomplete only because of an outage, and the team has chosen to let that through. */
  isLetThrough: boolean;
  /** Why it was not published, if it was to be. */
  publishFailure: string | null;
  /** Its pull request has commands that had no reply when the review began. */
  owesReplies: boolean;
}

const NO_STATE =
  "This job found no earlier review of the change. If its state folder is not kept, each push is reviewed afresh, and " +
  "open findings and dismissals are forgotten. Use --publish, or cache REVIEW_GATE_HOME.";

const UNANSWERED: Partial<Record<Question["state"], string>> = {
  expired: "Nobody answered in time.",
  withdrawn: "The question was withdrawn.",
};

const FINDINGS_SHOWN = 10;

/** Adds the pull request that this CI job is for, unless the options name files on disk or a push. */
export function withCiJob({ env }: Session, options: ReviewOptions): ReviewOptions {
  const isNamedOtherwise = options.staged || options.uncommitted || options.bundle || options.push;
  return isNamedOtherwise ? options : { ...options, pullRequest: pullRequestOf(env) };
}

/** The question's state when it has ended, or `open` when one more finding has been dismissed. */
async function awaitAnswer(session: Session, report: Report, question: OpenQuestion): Promise<Question["state"]> {
  const { watch } = await import("../../worker/waiting/state.ts");
  session.endProgress();
  const findings = report.findings.filter(isOpen).slice(0, FINDINGS_SHOWN);
  const lines = [
    ...findings.map((each) => `${each.id} ${each.severity} ${locationOf(each)} ${each.title}`),
    `The review is ${report.outcome}. Waiting for a decision on ${report.id}.`,
    ...question.hints,
    ...(await privateLinkLines(session, report.id, question.runId)),
    ...(await session.whileWaiting(report.id)),
  ];
  for (const line of lines) session.progress.say(line);
  const isNews = ({ state, dismissed }: Question) => state !== "open" || dismissed.length > question.dismissed;
  const seen = await watch(await session.temporal(), report.id, isNews);
  return seen?.state?.state ?? "withdrawn";
}

/** The report with what people have answered since its review began. Null if that means judging it again. */
async function withAnswers(session: Session, change: PinnedChange, run: FinishedReview, report: Report, wait: boolean) {
  const { recorded, question, ledger: facts } = run;
  const withNotices = (more: readonly string[]) => ({
    ...report,
    notices: [...report.notices, ...run.notices, ...more],
  });
  if (!recorded.question || run.publication?.isSuperseded) return withNotices([]);

  const ledger = ledgerOf(session.home, change.repository);
  const hasNewDismissal = async () => (await questionFacts(ledger, facts.tracks)).dismissals !== facts.dismissals;
  const waits = wait && question && !(await hasNewDismissal());
  const ending = waits ? await awaitAnswer(session, report, question) : "open";

  const { decision } = await decisionFor(session.home, change, facts, report, recorded.question);
  const missesDismissal = question !== null && (await hasNewDismissal());
  // What has been published does not show the decision yet.
  if (decision) return change.pullRequest || missesDismissal ? null : withDecision(withNotices([]), decision);
  if (ending !== "open") return withNotices([UNANSWERED[ending] ?? []].flat());
  if (missesDismissal) return null;
  if (question) await sayPrivateLink(session, report.id, question.runId);
  return withNotices(question?.hints ?? []);
}

/** After a dismissal, judging again costs nothing but for reviewers that the finding had held back. */
function forAnotherRun(change: PinnedChange): PinnedChange {
  const { request, ...rest } = withoutFreshStart(change);
  return { ...rest, request: { ...request, job: { ...request.job, runId: runId(change.repository) } } };
}

export async function reviewPinned(
  session: Session,
  pinned: PinnedChange,
  { wait = false, givenPrior = null }: { wait?: boolean; givenPrior?: Prior | null } = {},
): Promise<Reviewed> {
  const view = await session.views(pinned.request.job);
  let usage = NO_USAGE;
  for (let change = pinned; ; change = forAnotherRun(change)) {
    const run = await runOnce(session, change, givenPrior);
    for (const remark of run.publication?.remarks ?? []) session.progress.say(remark);
    const shown = await shownReport(view, change, run.recorded);
    usage = addUsage(usage, shown.usage);
    const report = await withAnswers(session, change, run, { ...shown, usage }, wait);
    if (!report) continue;
    return {
      report,
      isLetThrough: isLetThrough(report, view.rules.config),
      publishFailure: run.publication?.failure ?? null,
      owesReplies: run.owesReplies,
    };
  }
}

/** A review that publishes nothing. */
export async function review(session: Session, options: ReviewOptions): Promise<Reviewed> {
  const change = await pinChange(session, withCiJob(session, options));
  const givenPrior = await readPrior(session, change, options);
  const ledger = ledgerOf(session.home, change.repository);
  const hasNoState = isCi(session.env) && !givenPrior && !(await ledger.latest("review", { track: change.track }));
  const reviewed = await reviewPinned(session, change, { wait: options.wait, givenPrior });
  if (hasNoState) reviewed.report.notices.push(NO_STATE);
  return reviewed;
}

export async function preview(session: Session, options: ReviewOptions): Promise<Preview> {
  const change = await pinChange(session, withCiJob(session, options));
  return previewChange(session, change, await readPrior(session, change, options));
}
