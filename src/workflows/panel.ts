import { proxyActivities } from "@temporalio/workflow";
import type { ReviewActivities, ShardTask } from "../activities/types.ts";
import { firstRequestUsd } from "../gate/asking.ts";
import { type Assignment, type Sitting, sittingsOf } from "../gate/assignments.ts";
import { sum } from "../gate/collections.ts";
import { payloadBytes } from "../gate/payload.ts";
import type { Reading } from "../gate/reading.ts";
import type { Gap } from "../gate/report.ts";
import type { Job } from "../gate/survey.ts";
import { conversationOptions, type Dispatcher } from "./dispatcher.ts";
import { inPool } from "./pool.ts";

const MOST_SHARDS_AT_ONCE = 6;

export interface Panel {
  job: Job;
  dispatcher: Dispatcher;
  /** The planner's notes. */
  hints: string[];
  onReading(reading: Reading, costUsd: number): void;
}

const needsUsd = (seat: Assignment, bytes: number) =>
  firstRequestUsd(seat.model, bytes + seat.instructionBytes + payloadBytes(seat.settles));

/** Has every assigned reviewer read each of its shards. It never throws for a reviewer: a failure is a reading too. */
export async function readShards(
  { job, dispatcher, hints, onReading }: Panel,
  assignments: readonly Assignment[],
): Promise<void> {
  const activities = (summary: string) =>
    proxyActivities<ReviewActivities>(conversationOptions(job.timeoutMs, summary));
  const taskOf = ({ name, from, settles }: Assignment, shard: number): ShardTask => ({
    reviewer: name,
    from,
    shard,
    settles,
    missed: [],
    hints,
  });
  const outages = new Map<string, Gap>();

  // A cache entry can be read only once a response has begun, so reviewers who start together would each pay for it.
  async function warm({ shard, bytes, seats }: Sitting) {
    const warmUsd = firstRequestUsd(seats[0].model, bytes, 0);
    if (seats.length < 2 || outages.size > 0 || !dispatcher.budget.canAfford(warmUsd + needsUsd(seats[0], bytes)))
      return;
    const tasks = seats.map((seat) => taskOf(seat, shard));
    await dispatcher.ask(warmUsd, (grant) => activities(`Cache shard ${shard + 1}`).warmShard(job, tasks, grant));
  }

  async function read(seat: Assignment, { shard, bytes }: Sitting) {
    const reading: Reading = { reviewer: seat.name, shard, answers: [], failure: outages.get(seat.name) ?? null };
    let [task, costUsd] = [taskOf(seat, shard), 0];
    // Files that it did not get to are dispatched once more.
    while (!reading.failure && reading.answers.length < 2) {
      const { reviewShard } = activities(`${seat.name}, shard ${shard + 1}`);
      const result = await dispatcher.ask(needsUsd(seat, bytes), (grant) => reviewShard(job, task, grant));
      costUsd += result.costUsd;
      if ("gap" in result) reading.failure = result.gap;
      else {
        reading.answers.push(result.value);
        if (result.value.notCovered.length === 0) break;
        task = { ...task, settles: [], missed: result.value.notCovered };
      }
    }
    if (reading.failure?.cause === "provider-unavailable") outages.set(seat.name, reading.failure);
    onReading(reading, costUsd);
  }

  // A shard is not warmed long before the budget has room for its readers, or the cache would expire meanwhile.
  const sittings = sittingsOf(assignments);
  const first = sittings.filter(({ shard }) => shard === 0);
  const shardUsd = sum(first.flatMap(({ seats, bytes }) => seats.map((seat) => needsUsd(seat, bytes))));
  const shardsAtOnce = Math.min(MOST_SHARDS_AT_ONCE, 1 + Math.floor(dispatcher.budget.totalUsd / shardUsd));
  await inPool(sittings, first.length && shardsAtOnce * first.length, async (sitting) => {
    await warm(sitting);
    await Promise.all(sitting.seats.map((seat) => read(seat, sitting)));
  });
}
