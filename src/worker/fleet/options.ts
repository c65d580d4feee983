import { hostname } from "node:os";
import type { Client } from "@temporalio/client";
import type { WorkerOptions } from "@temporalio/worker";
import { viewsIn } from "../../activities/change/view.ts";
import { mirrorsIn } from "../../activities/git/mirror.ts";
import type { Provider } from "../../activities/model/provider.ts";
import { pruneState } from "../../activities/state/prune.ts";
import { surveysOf } from "../../activities/survey.ts";
import { createActivities } from "../activities.ts";
import { fleetWorkers } from "./pollers.ts";
import { Share, shareOf } from "./slots.ts";

export interface FleetTerms {
  /** Patterns for the URLs that may be read. They are asked for each time. */
  allowed(): Promise<readonly string[]>;
  /** How many activities, and so conversations with the model, the whole fleet runs at once. */
  concurrency: number;
  /** How long running activities may go on after a request to stop. */
  graceMs: number;
}

const RECOUNT_MS = 3000;
const PRUNE_MS = 10 * 60_000;

/** What makes a worker one of the fleet: it reads from its own mirrors, and takes its share of the slots. */
export async function fleetOptions(
  { home, env, provider }: { home: string; env: NodeJS.ProcessEnv; provider: Provider },
  client: Client,
  { allowed, concurrency, graceMs }: FleetTerms,
): Promise<Partial<WorkerOptions>> {
  const mirrors = mirrorsIn(home, env, allowed);
  const views = viewsIn(home, mirrors.storeFor);
  const identity = `${process.pid}@${hostname()}`;
  const share = new Share();
  const recount = async () => share.resize(shareOf(concurrency, await fleetWorkers(client), identity));
  await recount();
  // While the server is away, the share stays as it was.
  setInterval(() => recount().catch(() => {}), RECOUNT_MS).unref();
  setInterval(() => pruneState(home).catch(() => {}), PRUNE_MS).unref();

  const fixed = (numSlots: number) => ({ type: "fixed-size" as const, numSlots });
  return {
    identity,
    activities: createActivities({ home, env, provider, views, surveys: surveysOf(views, env), mirrors }),
    tuner: {
      activityTaskSlotSupplier: share,
      workflowTaskSlotSupplier: fixed(40),
      localActivityTaskSlotSupplier: fixed(40),
      nexusTaskSlotSupplier: fixed(1),
    },
    // Each open poll holds a slot, which a share that has shrunk cannot take back.
    maxConcurrentActivityTaskPolls: 2,
    stickyQueueScheduleToStartTimeout: "3s",
    shutdownGraceTime: graceMs,
  };
}
