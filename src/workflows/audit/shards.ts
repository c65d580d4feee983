import { condition, workflowInfo } from "@temporalio/workflow";
import { endTurn, haltIn, leaveUnread, recordShard } from "../../gate/audit/rules.ts";
import { dueShards, rosterOfShard } from "../../gate/audit/shards.ts";
import { sum } from "../../gate/collections.ts";
import { firstRequestUsd } from "../../gate/cost/grant.ts";
import { dollars } from "../../gate/cost/usage.ts";
import type { Gap } from "../../gate/review/report.ts";
import { trackProgress } from "../review/progress.ts";
import { type AuditRun, type PricedReview, type QueuedShard, reviewShard } from "./review-shard.ts";

/** This is low, so that an audit leaves most of a fleet's slots free for reviews. */
const SHARDS_AT_ONCE = 4;

/** A large state is enough to make Temporal suggest a new history, so each history must first make some progress. */
const SHARDS_PER_HISTORY = 8;

/** A nightly audit must end, and store what it has read, before the next one is due. */
const MAX_HOURS = 20;
const HOUR_MS = 3_600_000;

/** A review that outgrows its grant starts again, perhaps on a worker without its memo, so grants are generous. */
const GRANT_FACTOR = 4;

const OUT_OF_TIME: Gap = {
  cause: "timeout",
  reason: `An audit starts no shard after ${MAX_HOURS} hours. The next one starts with what is left.`,
};

function queueOf({ plan, state }: AuditRun): QueuedShard[] {
  const planned = new Map(plan.shards.map((shard) => [shard.key, shard]));
  return dueShards(state).map((shard) => {
    const { slice, bytes, needs } = planned.get(shard.key) ?? {};
    if (!slice || !bytes) throw new Error("The workers cut the tree differently. Run one release on all of them.");
    const roster = rosterOfShard(plan, { needs });
    const costs = roster.map(({ model = plan.model, instructionBytes }) =>
      firstRequestUsd(model, bytes + instructionBytes),
    );
    return { shard, slice, needs, leastUsd: Math.max(...costs), wantedUsd: sum(costs) };
  });
}

function recordProgress(progress: ReturnType<typeof trackProgress>, review: PricedReview): void {
  for (const { name, status } of review.reviewers) {
    progress.record({
      reviewer: name,
      findings: review.findings.filter(({ reviewers }) => reviewers.includes(name)).length,
      failure: status === "failed" ? (review.gaps[0] ?? null) : null,
      // The reviewers of a shard usually share one conversation, and so its cost.
      costUsd: review.costUsd / review.reviewers.length,
    });
  }
}

/** Starts the due shards strictly in order, each when the budget has room for it. "paused" asks for a new history. */
export async function readDueShards(run: AuditRun): Promise<"ended" | "paused"> {
  const { plan, state, budget } = run;
  const queue = queueOf(run);
  const roster = plan.roster.map((reviewer) => ({
    ...reviewer,
    shardBytes: queue.filter((queued) => rosterOfShard(plan, queued).includes(reviewer)).map(() => 0),
  }));
  const progress = trackProgress(roster, state);
  progress.mark(roster, "reading");
  const overBudget: Gap = {
    cause: "budget",
    reason: `The budget of ${dollars(plan.budgetUsd)} ran out. The next audit starts with what is left, or raise --budget.`,
  };
  let running = 0;
  let finished = 0;
  let isBudgetSpent = false;

  async function read(queued: QueuedShard): Promise<void> {
    const freeUsd = Math.floor(budget.freeUsd * 1000) / 1000;
    const generousUsd = Math.min(GRANT_FACTOR * queued.wantedUsd, freeUsd / SHARDS_AT_ONCE);
    const askedUsd = Math.max(queued.wantedUsd, generousUsd);
    const isLastTry = askedUsd >= freeUsd && running === 1;
    const review = await reviewShard(run, queued, Math.min(askedUsd, freeUsd));
    if (!review) return;

    const gaps = review.gaps.map((gap) => (gap.cause === "budget" ? overBudget : gap));
    if (gaps.includes(overBudget)) {
      if (!isLastTry) {
        queue.unshift({ ...queued, wantedUsd: 2 * askedUsd });
        return;
      }
      isBudgetSpent = true;
      // If most of the budget was not enough for this shard, the next audit should not start with it again.
      if (freeUsd > plan.budgetUsd / 2) endTurn(state, queued.shard);
    }
    const recorded = { ...review, gaps };
    recordShard(state, queued.shard, recorded);
    finished++;
    recordProgress(progress, recorded);
  }

  function hasRoomForNext(): boolean {
    const [next] = queue;
    return next !== undefined && running < SHARDS_AT_ONCE && budget.freeUsd >= next.wantedUsd;
  }

  function reasonToStop({ leastUsd }: QueuedShard): Gap | undefined {
    const halt = haltIn(state.gaps);
    if (halt) return halt;
    if (isBudgetSpent || !budget.canAfford(leastUsd)) return overBudget;
    const elapsedMs = Date.now() - Date.parse(state.createdAt);
    return elapsedMs > MAX_HOURS * HOUR_MS ? OUT_OF_TIME : undefined;
  }

  const started: Promise<unknown>[] = [];
  for (;;) {
    await condition(() => running === 0 || hasRoomForNext());
    const [next] = queue;
    const gap = next && reasonToStop(next);
    if (gap) leaveUnread(state, gap);
    if (!next || gap) {
      await Promise.all(started);
      return "ended";
    }
    if (finished >= SHARDS_PER_HISTORY && workflowInfo().continueAsNewSuggested) {
      await Promise.all(started);
      return haltIn(state.gaps) ? "ended" : "paused";
    }
    queue.shift();
    running++;
    started.push(read(next).finally(() => running--));
  }
}
