import {
  DefaultLogger,
  type Logger,
  type MetricsExporterConfig,
  NativeConnection,
  Runtime,
  type TelemetryOptions,
  type Worker,
  type WorkerOptions,
} from "@temporalio/worker";
import { globalHandlers } from "@temporalio/worker/lib/workflow/vm-shared";
import { retry } from "es-toolkit";
import manifest from "../../package.json" with { type: "json" };
import { packageFile } from "../activities/package-files.ts";
import type { Progress } from "../gate/review/progress.ts";
import { TolerantWorker } from "./access/tolerant-worker.ts";
import type { Cluster } from "./cluster.ts";
import { MainThreadWorker } from "./main-thread-worker.ts";

const QUIET = new DefaultLogger("WARN", ({ level, message, meta }) => {
  if (process.env.REVIEW_GATE_DEBUG) console.error(level, message, meta);
});

const TO_LOGGER = { filter: { core: "WARN" }, forward: {} } as const;

interface RuntimeOptions {
  logger?: Logger;
  metrics?: MetricsExporterConfig;
  /** Where the logs of the SDK's native part go. */
  logging?: TelemetryOptions["logging"];
}

let installed = false;

/** Commands handle their own signals and say what went wrong themselves, so by default Temporal does neither. */
export function installRuntime({ logger = QUIET, metrics, logging = TO_LOGGER }: RuntimeOptions = {}): void {
  if (installed) return;
  installed = true;
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging, metrics },
  });
  // The SDK would replace its runtime each time that the last connection closes, and each old one keeps four file
  // descriptors. It has no option for this.
  Object.assign(Runtime.instance(), { isIdle: () => false });
}

/** For someone else's program. A runtime that forwards its logs would keep that from ever ending. */
export const installQuietRuntime = (): void => installRuntime({ logging: { filter: "off", console: {} } });

/** The embedded server can die just after it was leased. The lease then starts it again, on the same port. */
const WHILE_RESTARTING = { retries: 100, delay: 100 };

export function connectWorker(cluster: Cluster): Promise<NativeConnection> {
  installRuntime();
  const connect = () => NativeConnection.connect(cluster.connection);
  return cluster.embedded ? retry(connect, WHILE_RESTARTING) : connect();
}

/** Its workers must have stopped. */
export async function disconnectWorker(connection: NativeConnection): Promise<void> {
  await connection.close();
  // The SDK leaves this enabled, and each one that is enabled slows every later promise in the process.
  connection.callContextStorage.disable();
}

export function createWorker(
  options: Pick<WorkerOptions, "connection" | "namespace" | "taskQueue" | "activities"> & Partial<WorkerOptions>,
  onProgress: (progress: Progress) => void = () => {},
): Promise<Worker> {
  // With workflows on the main thread, the SDK would hook every promise of the process. That serves only the web UI's
  // "Call Stack" tab, which can name no line, since the workflows' bundle has an empty source map.
  Object.assign(globalHandlers, { setPromiseHook() {} });
  // Despite its name, all that `debugMode` does is to run workflows on the main thread. Another thread would load much
  // of the SDK again, which adds a quarter to a command's time.
  const { debugMode = true } = options;
  return (debugMode ? MainThreadWorker : TolerantWorker).create({
    workflowBundle: { codePath: packageFile("dist", "workflows.js") },
    // The history names it twice for each workflow task. The default is a long hash, which tells an operator nothing.
    buildId: `${manifest.name}@${manifest.version}`,
    // A bug in a review fails it, where Temporal would retry it for ever. Workflows that wait for people are left to
    // that default, so that a worker with the fix can take them up.
    workflowFailureErrorTypes: {
      "*": [],
      review: ["Error"],
      judgeChange: ["Error"],
      planReview: ["Error"],
      planDraft: ["Error"],
      audit: ["Error"],
      explain: ["Error"],
    },
    debugMode,
    // The server returns this many activities in its reply to a workflow task. With the default of three, the rest queue.
    maxEagerActivityReservationsPerWorkflowTask: 40,
    // Activities pace their own heartbeats. One that reserves money must not be held back.
    maxHeartbeatThrottleInterval: "1s",
    sinks: {
      progress: {
        update: {
          // A child workflow, such as an audit's shard, would overwrite the progress of its parent.
          fn({ parent }: { parent?: unknown }, progress: Progress) {
            if (!parent) onProgress(progress);
          },
        },
      },
    },
    ...options,
  });
}
