// Works out what to post on a pull request, from the report and from what is already there.
import type { Config } from "../../gate/config.ts";
import { withDecision } from "../../gate/decisions/answer.ts";
import { isOfDraft } from "../../gate/publishing/draft.ts";
import { OTHER_JOB_PUBLISHED } from "../../gate/publishing/failure.ts";
import { type Comment, HOST_LIMITS, type Status } from "../../gate/publishing/host.ts";
import type { Memory } from "../../gate/publishing/memory.ts";
import { lapseNotices } from "../../gate/publishing/override.ts";
import type { PublishPlan } from "../../gate/publishing/plan.ts";
import { isLetThrough, statusName } from "../../gate/publishing/status.ts";
import { planThreads } from "../../gate/publishing/threads.ts";
import type { Report } from "../../gate/review/report.ts";
import { type PullRequestFacts, warningsOn } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { Recorded } from "../../gate/review/run/recorded.ts";
import { withAnswers, withReport } from "../../gate/stats/pull-request.ts";
import { inlineComment } from "../../report/comments/inline.ts";
import { statusLine } from "../../report/comments/status.ts";
import { summaryComment } from "../../report/comments/summary.ts";
import { digest } from "../digest.ts";
import { memoryIn, sealedLink, sealOf, summaryHead, summaryMarker, threadMarker } from "../forge/markers.ts";
import { withDetails } from "../review/assemble.ts";
import type { Workspace } from "../workspace.ts";
import { memoryHash } from "./hashes.ts";
import { type HostedPull, Superseded } from "./locate.ts";
import { postedOn, summariesIn } from "./recall.ts";

export interface RecordedPull {
  change: PinnedChange;
  facts: PullRequestFacts;
  recorded: Recorded;
}

/** All that is published of a review. */
export interface Content {
  memory: Memory;
  config: Config;
  /** The summaries as they were before the review. */
  before: Pick<PullRequestFacts, "summaries" | "summary">;
}

/** The report, and what the pull request is to remember beside it. */
export async function contentOf({ views }: Workspace, { change, facts, recorded }: RecordedPull): Promise<Content> {
  const view = await views(change.request.job);
  const report = { ...(await withDetails(view, change, recorded.portable)), ...recorded.firstRun };
  const { shown } = facts;
  const isRepeat = report.createdAt === shown?.createdAt;
  const decided = withDecision(report, recorded.decision);
  const memory: Memory = {
    format: 1,
    report,
    target: change.pullRequest?.pull.target.branch ?? "",
    forgotten: isRepeat ? shown.forgotten : 0,
    shownAt: report.id === shown?.id ? shown.shownAt : null,
    decision: decided.decision,
    dismissed: facts.dismissed,
    heard: facts.lastHandledId,
    handledInThreads: facts.handledInThreads,
    replies: facts.replies,
    refused: facts.refused,
    warnings: [...warningsOn(report, facts), ...lapseNotices(facts.override, decided)],
  };
  memory.totals = isRepeat ? withAnswers(facts.totals, memory) : withReport(facts.totals, memory);
  return { memory, config: view.rules.config, before: facts };
}

/** A review takes minutes, so the pull request is read again. Gives the comment to edit. */
export async function checkUnmoved({ forge, pull }: HostedPull, { memory, before }: Content): Promise<Comment | null> {
  const [now, comments] = await Promise.all([forge.pull(pull.number), forge.comments(pull.number)]);
  const hasBecomeReady = isOfDraft(memory.report) && !now.draft;
  if (now.head !== pull.head || now.target.branch !== pull.target.branch || hasBecomeReady) {
    throw new Superseded(`#${pull.number} changed during the review, so this result was not published.`);
  }
  const summaries = summariesIn(comments);
  const written = summaries.filter(({ body }) => !before.summaries.includes(digest(body)));
  // An earlier attempt of this same step may have got as far as the summary.
  const isOwn = ({ body }: Comment) => {
    const theirs = memoryIn(body);
    return theirs !== null && memoryHash(theirs) === memoryHash(memory);
  };
  if (written.some((summary) => summaryHead(summary.body) === pull.head && !isOwn(summary))) {
    throw new Superseded(OTHER_JOB_PUBLISHED);
  }
  return summaries.find(({ id }) => id === before.summary?.id) ?? summaries[0] ?? null;
}

/** Gives the status with this link, or null if the commit has just that status already. */
async function statusPlanner({ forge, pull }: HostedPull, report: Report, config: Config) {
  const letThrough = isLetThrough(report, config);
  const name = statusName(pull);
  const passed = report.outcome === "passed" || letThrough;
  const pending = isOfDraft(report);
  const description = statusLine(report, letThrough);
  const current = (await forge.statuses(report.head)).find((each) => each.name === name);
  return (url: string): Status | null => {
    const isSet = current?.passed === passed && current.description === description && current.url === url;
    return isSet ? null : { name, passed, pending, description, url };
  };
}

/** Reads the pull request once. The function that it gives takes the findings whose threads the host has refused. */
export async function plannerFor(hosted: HostedPull, content: Content): Promise<(refused: string[]) => PublishPlan> {
  const { forge, pull, event } = hosted;
  const { memory, config, before } = content;
  const notices = [...memory.warnings, ...memory.report.notices];
  const shown = withDecision({ ...memory.report, notices }, memory.decision);
  const { head } = shown;
  const statusFor = await statusPlanner(hosted, shown, config);
  if (event.kind === "queue")
    return () => ({ head, inline: [], resolve: [], status: statusFor(pull.url), summary: null });

  const [posted, patches] = await Promise.all([postedOn(hosted), forge.patches(pull.number)]);
  const existing = await checkUnmoved(hosted, content);
  const threads = planThreads(shown, posted, patches);
  const marker = summaryMarker(memory);
  // A job that has no news must not disturb the summary, or any outsider's comment could use up the commit's statuses.
  const hasNoNews =
    existing !== null && digest(existing.body) === before.summary?.text && memoryHash(memory) === before.summary.memory;

  return (refused) => {
    const post = threads.post.filter(({ finding }) => !refused.includes(finding.id));
    const text = summaryComment(shown, {
      host: forge.host,
      isOtherCi: event.kind === "named",
      dismissed: memory.dismissed,
      refused: memory.refused,
      totals: memory.totals,
      explained: [...threads.explained, ...post.map(({ finding }) => finding.id)],
      maxChars: HOST_LIMITS.bodyChars - marker.length - 2,
    });
    const body = hasNoNews ? existing.body : `${marker}\n\n${text}`;
    const isWritten = existing !== null && sealOf(existing.body) === sealOf(body);
    return {
      head,
      inline: post.map((placement) => ({
        finding: placement.finding.id,
        position: placement.position,
        body: `${threadMarker(placement.finding)}\n\n${inlineComment(placement, shown, forge.host)}`,
      })),
      resolve: threads.resolve.map(({ id, finding, body }) => ({ thread: id, finding: finding.id, body })),
      status: statusFor(sealedLink(pull.url, body, shown.id)),
      summary: isWritten ? null : { id: existing?.id ?? null, body },
    };
  };
}
