// `--publish`: reviews the pull request that this CI job is about or `--pr` names, from where its last job left it.
import { ForgeError } from "../../activities/forge/errors.ts";
import { ciEventOf, ciHostOf } from "../../activities/git/ci.ts";
import { loadPullRequestHistory } from "../../activities/pull-request/history.ts";
import { type HostedPull, locate, pinPullRequest, Superseded } from "../../activities/pull-request/locate.ts";
import { fetchMissing, namedEvent } from "../../activities/pull-request/named.ts";
import { contentOf, plannerFor } from "../../activities/pull-request/plan.ts";
import { publishFailure } from "../../activities/pull-request/publish.ts";
import { openChange } from "../../activities/review/load-history.ts";
import type { ReviewOptions } from "../../activities/review/options.ts";
import { record } from "../../activities/review/record.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import type { CiEvent } from "../../gate/publishing/event.ts";
import { notPublished, OTHER_JOB_PUBLISHED, publicReason } from "../../gate/publishing/failure.ts";
import type { Host } from "../../gate/publishing/host.ts";
import type { PublishPlan } from "../../gate/publishing/plan.ts";
import type { Session } from "../session.ts";
import { replyToCommands } from "./pull-request-replies.ts";
import { type Reviewed, review, reviewPinned, withCiJob } from "./review.ts";

export interface PublishOptions extends ReviewOptions {
  /** The pull request's number or URL. */
  pr?: string;
}

const JOBS: Record<Host, string> = {
  github: "a GitHub Actions job for pull_request, merge_group, issue_comment or workflow_run",
  gitlab: "a GitLab pipeline for a merge request or its branch",
  gitea: "a Gitea or Forgejo Actions job for pull_request_target, pull_request or issue_comment",
};

const MAX_ATTEMPTS = 3;

async function eventOf(session: Session, host: Host, { paths = [], pr }: PublishOptions): Promise<CiEvent> {
  const { env } = session;
  if (paths.length > 0) {
    throw new GateError("A review of some paths cannot stand for the change. Leave out the paths, or --publish.");
  }
  const named = pr?.trim() || env.REVIEW_GATE_PR?.trim();
  if (named) return namedEvent(session, host, named);

  const event = ciEventOf(env);
  if (!event) {
    throw new GateError(`--publish ${host} found no pull request. Name one with --pr, or run it in ${JOBS[host]}.`);
  }
  const jobsHost = ciHostOf(env);
  if (host === jobsHost) return event;
  throw new GateError(
    `--publish ${host} found no pull request, since this job is another host's. Use --publish ${jobsHost}, or --pr.`,
  );
}

async function findPull(session: Session, host: Host, event: CiEvent): Promise<HostedPull> {
  const forge = await session.steps.openForge(host, { event });
  const context = await locate(forge, event);
  if (event.kind === "named") await fetchMissing(session, host, context.pull);
  return { ...context, forge };
}

function pin(session: Session, { forge: _, ...context }: HostedPull, options: ReviewOptions) {
  return pinPullRequest(session, context, withCiJob(session, options));
}

/** What would be posted. It asks no model. */
export async function previewPublishing(session: Session, host: Host, options: PublishOptions): Promise<PublishPlan> {
  const hosted = await findPull(session, host, await eventOf(session, host, options));
  const change = await pin(session, hosted, options);
  const dryRun = { isDryRun: true };
  const history = await loadPullRequestHistory(session.steps, hosted, await openChange(session, change), dryRun);
  const { known, pullRequest: facts } = history;
  if (!known || !facts) throw new Error("A dry run has to be judged without a model.");
  const recorded = await record(session, change, history, known, dryRun);
  const planWithout = await plannerFor(hosted, await contentOf(session, { change, facts, recorded }));
  return planWithout([]);
}

/** Without the host there is still a report to print, if the job's variables name a change that is safe to pay for. */
function canReviewWithoutHost({ env }: Session, event: CiEvent, hosted: HostedPull | null, error: unknown): boolean {
  const namesCommits = event.kind === "push" || event.kind === "queue";
  const isSafe = hosted
    ? !hosted.pull.needsApproval && !hosted.pull.draft
    : env.GITHUB_EVENT_NAME !== "pull_request_target";
  const isHostsFault = error instanceof ForgeError || !hosted;
  return namesCommits && isSafe && isHostsFault;
}

async function reviewAndReply(session: Session, hosted: HostedPull, options: PublishOptions): Promise<Reviewed> {
  const { kind } = hosted.event;
  for (let attempt = 1; ; attempt++) {
    const change = await pin(session, hosted, options);
    const reviewed = await reviewPinned(session, change);
    const spentUsd = reviewed.report.usage.costUsd;
    // The job that got there first may have begun before this job's comment was written.
    const wasOvertaken = kind === "comment" && reviewed.publishFailure === OTHER_JOB_PUBLISHED;
    if (wasOvertaken && spentUsd === 0 && attempt < MAX_ATTEMPTS) continue;
    if (reviewed.owesReplies && kind !== "queue") await replyToCommands(session, hosted, change, spentUsd);
    return reviewed;
  }
}

export async function reviewAndPublish(session: Session, host: Host, options: PublishOptions): Promise<Reviewed> {
  const event = await eventOf(session, host, options);
  let hosted: HostedPull | null = null;
  try {
    hosted = await findPull(session, host, event);
    return await reviewAndReply(session, hosted, options);
  } catch (error) {
    session.signal.throwIfAborted();
    if (error instanceof Superseded) throw error;
    if (hosted) await publishFailure(hosted, publicReason(error)).catch(() => {});
    if (!canReviewWithoutHost(session, event, hosted, error)) throw error;
    return { ...(await review(session, options)), publishFailure: notPublished(messageOf(error)) };
  }
}
