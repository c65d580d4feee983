import type { Client } from "@temporalio/client";
import { FLEET_QUEUE } from "../../workflows/messages.ts";

const WORKFLOW_TASKS = 1;

/** A poll is held for up to a minute, and the server lists a worker for five minutes after its last. */
const ALIVE_MS = 75_000;

/** The identities of the workers that have polled the fleet's queue within this time. */
export async function fleetWorkers(client: Client, withinMs = ALIVE_MS): Promise<string[]> {
  const { namespace } = client.options;
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace,
    taskQueue: { name: FLEET_QUEUE },
    taskQueueType: WORKFLOW_TASKS,
  });
  return pollers
    .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < withinMs)
    .map(({ identity }) => identity ?? "");
}
