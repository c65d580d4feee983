// `--remote`: hands a review to the fleet, where it goes on whatever becomes of its caller.
import { runsInFork } from "../../activities/git/ci.ts";
import { forFleet } from "../../activities/git/remote.ts";
import { pullRequestRuns } from "../../activities/ids.ts";
import { namedRepository } from "../../gate/publishing/event.ts";
import type { History } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import { endRun } from "../../worker/abandoned-runs.ts";
import { pollersOf } from "../../worker/fleet/pollers.ts";
import { type ReviewOutcome, stepsQueueOf } from "../../workflows/messages.ts";
import type { Session } from "../session.ts";
import { whilePending } from "./fleet-results.ts";

/** A fleet posts to the repository that it reads, which is `origin`. The pull request may be in another. */
function isOnOrigin({ env }: Session, { repository, pullRequest }: PinnedChange): boolean {
  const named = namedRepository(pullRequest?.event);
  return named ? repository.endsWith(`/${named}`) : !runsInFork(env);
}

/** Whether some worker has a token for the pull request's host. Whose token it is shows only when it is used. */
async function fleetHasToken(session: Session, change: PinnedChange): Promise<boolean> {
  const { pullRequest } = change;
  if (!pullRequest || !isOnOrigin(session, change)) return false;
  const { client } = await session.temporal();
  const pollers = await pollersOf(client, stepsQueueOf(pullRequest.host));
  return pollers.length > 0;
}

/** Ends the reviews of the pull request's earlier heads, whose jobs may have gone. Gives the id for this head's review. */
async function takeOverPullRequest(session: Session, change: PinnedChange): Promise<string> {
  const { repository, pullRequest, request } = change;
  // A merge queue's commit replaces no head, and no head replaces it.
  if (!pullRequest || pullRequest.event.kind === "queue") return request.job.runId;
  const { host, pull } = pullRequest;
  const { prefix, prefixOfHead, newId } = pullRequestRuns(repository, pull.number, pull.head);

  const { client } = await session.temporal();
  const query = `WorkflowType = "review" AND ExecutionStatus = "Running" AND WorkflowId STARTS_WITH "${prefix}"`;
  const others: string[] = [];
  for await (const { workflowId } of client.workflow.list({ query })) {
    if (!workflowId.startsWith(prefixOfHead)) others.push(workflowId);
  }
  if (others.length === 0) return newId;

  // This job may be the late one. If its head is still the pull request's, all that were listed are of older heads.
  const forge = await session.steps.openForge(host, { event: pullRequest.event });
  const { head } = await forge.pull(pull.number);
  if (head === pull.head)
    await Promise.all(others.map((id) => endRun(client, id, "The pull request has a newer head.")));
  return newId;
}

export async function reviewOnFleet(session: Session, change: PinnedChange, history: History): Promise<ReviewOutcome> {
  const { job } = change.request;
  const publishes = await fleetHasToken(session, change);
  const input = {
    change: { ...change, request: { ...change.request, job: { ...job, snapshot: forFleet(job.snapshot) } } },
    history: {
      ...history,
      // The fleet surveys the change for itself, with its own access to package registries.
      survey: null,
      ledger: { ...history.ledger, withdrawsQuestions: false },
      pullRequest: publishes ? history.pullRequest : null,
    },
  };
  const id = await takeOverPullRequest(session, change);
  const runs = await session.runs();
  return whilePending(session, id, { change, ledger: history.ledger }, () =>
    runs.run("review", input, {
      id,
      summary: `Review of ${change.scope}`,
      work: "fleet",
      outlivesCaller: true,
      onStart: session.onWorkflow,
    }),
  );
}
