import { isIP } from "node:net";
import { DefaultLogger } from "@temporalio/worker";
import { withoutCredentials } from "../../activities/model/errors.ts";
import { GateError } from "../../gate/errors.ts";
import { toJson } from "../../report/json.ts";
import { serveHealth } from "../../worker/fleet/health.ts";
import { fleetOptions } from "../../worker/fleet/options.ts";
import { fleetWorkers } from "../../worker/fleet/pollers.ts";
import { installRuntime } from "../../worker/worker.ts";
import { FLEET_QUEUE } from "../../workflows/messages.ts";
import { stayUntilStopped } from "../exit.ts";
import type { Session } from "../session.ts";

interface Flags {
  allowRepo: string[];
  concurrency: number;
  grace: number;
  healthPort?: number;
  metricsPort?: number;
  listen: string;
}

/** One JSON object a line. Only these fields are kept: the rest of what the SDK logs includes task tokens. */
const jsonLogger = (env: NodeJS.ProcessEnv) =>
  new DefaultLogger("INFO", ({ level, message, meta = {} }) => {
    const { taskQueue, state, workflowId, workflowType, activityType, attempt, error } = meta;
    const entry = {
      time: new Date().toISOString(),
      level,
      message,
      taskQueue,
      state,
      workflowId,
      workflowType,
      activityType,
      attempt,
      error: error?.message,
    };
    process.stderr.write(`${withoutCredentials(toJson(entry).replace(/\n */g, ""), env)}\n`);
  });

export async function run(session: Session, flags: Flags): Promise<number> {
  const { allowRepo, concurrency, grace: graceMs, healthPort, metricsPort, listen } = flags;
  if (!isIP(listen)) throw new GateError(`--listen takes an IP address, such as 0.0.0.0, and not "${listen}".`);
  stayUntilStopped(graceMs);
  const bindAddress = `${isIP(listen) === 6 ? `[${listen}]` : listen}:${metricsPort}`;
  installRuntime({
    logger: jsonLogger(session.env),
    metrics: metricsPort ? { prometheus: { bindAddress } } : undefined,
  });

  const temporal = await session.temporal();
  const options = await fleetOptions(session, temporal.client, {
    allowed: async () => allowRepo,
    concurrency,
    graceMs,
  });
  const [worker] = await Promise.all([temporal.serve(FLEET_QUEUE, options), temporal.attend(), temporal.draft()]);
  const isReady = async () =>
    worker.getState() === "RUNNING" && (await fleetWorkers(temporal.client)).includes(options.identity ?? "");
  if (healthPort) await serveHealth(listen, healthPort, isReady);
  return temporal.broken;
}
