import { continueAsNew, proxyActivities, workflowInfo } from "@temporalio/workflow";
import type { AuditActivities, AuditNews } from "../activities/types.ts";
import { PERMANENT_CAUSES } from "../gate/asking.ts";
import type { Audit } from "../gate/audit.ts";
import { beginAudit, dueShards, finishAudit } from "../gate/audit-rules.ts";
import { deepestMessage } from "../gate/errors.ts";
import { auditShard } from "./audit-shard.ts";
import { openBoard } from "./board.ts";
import { Budget } from "./budget.ts";
import type { AuditInput } from "./messages.ts";
import { inPool } from "./pool.ts";

const { pinTip, planAudit, archiveAudit, publishAudit } = proxyActivities<AuditActivities>({
  startToCloseTimeout: "30m",
  scheduleToCloseTimeout: "2h",
  heartbeatTimeout: "20s",
  retry: { maximumAttempts: 5, nonRetryableErrorTypes: ["GateError"] },
});

/** Few enough to leave a fleet's slots free for reviews. */
const SHARDS_AT_ONCE = 4;

/** Audits a whole tree. Each shard that has changed is a review of its own, in a child workflow. */
export async function audit(input: AuditInput): Promise<Audit> {
  const { schedule, track } = input;
  const publish = async (news: AuditNews) =>
    schedule?.publish && publishAudit(schedule.publish, { url: schedule.url, track }, news);
  const result = await readTree(input).catch(async (error) => {
    await publish({ failure: deepestMessage(error) }).catch(() => {});
    throw error;
  });
  if ("resumed" in result) return continueAsNew<typeof audit>({ ...input, ...result });
  // No command is there to publish or file a scheduled audit. Its history keeps the result if these fail.
  await publish({ audit: result }).catch((error) =>
    result.notices.push(`It could not be published: ${deepestMessage(error)}`),
  );
  if (schedule) await archiveAudit(result).catch(() => {});
  return result;
}

async function readTree({ subject, previous, resumed, only, repository, track, job: terms }: AuditInput) {
  const { workflowId: id, lastResult, startTime } = workflowInfo();
  const snapshot = "snapshot" in subject ? subject.snapshot : await pinTip(subject);
  const job = { ...terms, runId: id, snapshot };
  const plan = await planAudit(job, only);
  const identity = {
    id,
    repository,
    track,
    createdAt: startTime.toISOString(),
    head: snapshot.head,
    headTree: snapshot.headTree,
  };
  const state =
    resumed && previous
      ? previous
      : beginAudit(identity, plan, previous ?? (lastResult as Audit | undefined) ?? null, job.fresh);

  const budget = new Budget(plan.budgetUsd - (resumed?.spentUsd ?? 0));
  const tried = new Set(resumed?.tried);
  const due = dueShards(state).filter(({ key }) => !tried.has(key));
  const planned = new Map(plan.shards.map((shard) => [shard.key, shard]));
  const seats = plan.roster.map((seat) => ({ ...seat, shardBytes: due.map(() => 0) }));
  const board = openBoard(seats, state);
  board.mark(seats, "reading");

  const isHopeless = () =>
    state.gaps.some(({ cause }) => PERMANENT_CAUSES.includes(cause) || cause === "provider-unavailable");
  let paused = false;
  await inPool(due, SHARDS_AT_ONCE, async (shard) => {
    const part = planned.get(shard.key);
    paused ||= workflowInfo().continueAsNewSuggested;
    if (!part || paused || isHopeless()) return;
    await auditShard({ job, plan, state, budget, board }, shard, part);
    if (!shard.current) tried.add(shard.key);
  });
  if (!paused || isHopeless()) return finishAudit(state, plan.failOn);
  return {
    subject: { snapshot },
    previous: state,
    resumed: { spentUsd: (resumed?.spentUsd ?? 0) + budget.spentUsd, tried: [...tried] },
  };
}
