import { setTimeout as sleep } from "node:timers/promises";
import { type Client, QueryNotRegisteredError, ServiceError, type WorkflowHandle } from "@temporalio/client";
import type { Progress } from "../gate/progress.ts";
import { FLEET_QUEUE, PROGRESS_QUERY } from "../workflows/messages.ts";
import { NoWorkerError } from "./review/remote.ts";
import type { Session } from "./session.ts";

const POLL_MS = 2000;
const QUERY_MS = 8000;
const SILENCE_MS = 40_000;

/**
 * The result of a workflow on the fleet. Only a live worker can answer a query, so asking for progress also tells when
 * there is none. Time during which the server itself is away does not count.
 */
export async function followRemote<T>(session: Session, client: Client, handle: WorkflowHandle): Promise<T> {
  const done = new AbortController();
  const within = <R>(call: () => Promise<R>) =>
    Promise.race([
      call(),
      sleep(QUERY_MS, undefined, { ref: false }).then(() => Promise.reject(new Error("No answer."))),
    ]);

  async function monitor(): Promise<never> {
    let [heardAt, reachedAt] = [Date.now(), Date.now()];
    for (let wait = 300; ; wait = POLL_MS) {
      await sleep(wait, undefined, { signal: done.signal });
      const answer = await within(() => handle.query<Progress>(PROGRESS_QUERY)).catch((error) =>
        error instanceof QueryNotRegisteredError ? "starting" : null,
      );
      if (answer && answer !== "starting" && !done.signal.aborted) session.progress.update(answer);
      const serverUp =
        answer !== null || (await within(() => client.workflowService.getSystemInfo({})).then(Boolean, () => false));
      if (serverUp) reachedAt = Date.now();
      if (answer !== null || !serverUp) heardAt = Date.now();
      if (Date.now() - reachedAt > 8 * SILENCE_MS)
        throw new Error("Temporal has not answered for five minutes. Check TEMPORAL_ADDRESS.");
      if (Date.now() - heardAt > SILENCE_MS) {
        throw new NoWorkerError(
          `No worker is polling the queue ${FLEET_QUEUE}. Start one with \`review-gate worker\`, or leave out --remote.`,
        );
      }
    }
  }
  const monitoring = monitor();
  monitoring.catch(() => {});
  return Promise.race([resultOf<T>(handle, done.signal), monitoring]).finally(() => done.abort());
}

/** A workflow's result, through any restart of the server. */
export async function resultOf<T>(handle: WorkflowHandle, signal?: AbortSignal): Promise<T> {
  for (;;) {
    try {
      return await handle.result();
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      await sleep(500, undefined, { signal });
    }
  }
}
