// A process's connection to its cluster, and the workers that it brings.
import { Client, type WorkflowHandle } from "@temporalio/client";
import type { Worker, WorkerOptions } from "@temporalio/worker";
import { sparingHeartbeats } from "../activities/heartbeat.ts";
import { withoutCredentials } from "../activities/model/errors.ts";
import { waitActivities } from "../activities/waits.ts";
import { GateError, messageOf } from "../gate/errors.ts";
import type { Progress } from "../gate/review/progress.ts";
import { WAITS_QUEUE } from "../workflows/messages.ts";
import { sealedSignals, sealingConverter } from "./access/codec.ts";
import type { Cluster } from "./cluster.ts";
import { connectWorker, createWorker, disconnectWorker, installQuietRuntime } from "./worker.ts";

export interface Temporal {
  client: Client;
  cluster: Cluster;
  /** The state folder, whose ledger learns of every waiting workflow that this process looks at. */
  home: string;
  /** Rejects if the embedded server is lost or a worker dies. Race any long wait against it. */
  broken: Promise<never>;
  /** Starts a worker on a queue, unless this process has one there. */
  serve(taskQueue: string, options: Partial<WorkerOptions>, isPrivate?: boolean): Promise<Worker>;
  /** Starts the worker for the workflows that wait for people. */
  serveWaiting(): Promise<void>;
  /** The handle through which to send a signal of this name, so that it counts as an answer. */
  signalHandle(name: string, workflowId: string, runId: string): WorkflowHandle;
  /** A workflow's page in the web UI, where one is known and its address holds no token. */
  pageOf(workflowId: string): string | null;
  /** The same page where its address does hold the token, which must stay out of every report. */
  privatePageOf(workflowId: string): string | null;
  /** Stops the workers, and lets go of the embedded server. Whatever still waits is rejected with `reason`. */
  close(reason: unknown): Promise<void>;
}

/**
 * How the gate runs in its process. A command's process ends when its work is done, and a server's goes on to more work.
 * A library's goes on too, and is someone else's program, whose globals are not ours to change.
 */
export type RunsAs = "command" | "server" | "library";

export interface ConnectionOptions {
  home: string;
  env: NodeJS.ProcessEnv;
  onProgress(progress: Progress): void;
  runsAs: RunsAs;
}

/**
 * Without a cache, a query that meets a local activity evicts the workflow, and its next task can hang until it times
 * out. With one, a worker that is killed holds up the next for the time given here.
 */
export const WAITS_WORKER = {
  maxCachedWorkflows: 20,
  stickyQueueScheduleToStartTimeout: "1s",
  enableNonLocalActivities: false,
} as const;

/** A server on this machine answers at once, so two polls keep up. Each of the usual five costs time to open and cancel. */
const FEW_POLLS = {
  maxConcurrentWorkflowTaskPolls: 2,
  maxConcurrentActivityTaskPolls: 2,
};

interface Served {
  worker: Worker;
  stopped: Promise<void>;
  isPrivate: boolean;
}

const allStopped = (served: readonly Served[]) => Promise.all(served.map(({ stopped }) => stopped));

function unreachable(cluster: Cluster, env: NodeJS.ProcessEnv, error: unknown): GateError {
  const why = withoutCredentials(messageOf(error), env);
  const { address, proxy } = cluster.connection;
  const remedy = proxy
    ? `Check TEMPORAL_ADDRESS and the proxy ${proxy.targetHost} (HTTPS_PROXY), or add the cluster to NO_PROXY.`
    : "Check TEMPORAL_ADDRESS, or unset it to use the embedded server.";
  return new GateError(`Cannot reach Temporal at ${address}: ${why}. ${remedy}`);
}

export async function connectTemporal(cluster: Cluster, options: ConnectionOptions): Promise<Temporal> {
  const { home, env, onProgress, runsAs } = options;
  const { namespace, keyring, uiUrl } = cluster;
  if (runsAs === "library") installQuietRuntime();
  const connection = await connectWorker(cluster).catch((error) => {
    cluster.release();
    throw unreachable(cluster, env, error);
  });
  const dataConverter = keyring && sealingConverter(keyring);

  let breakWith: (error: unknown) => void = () => {};
  const broken = new Promise<never>((_, reject) => {
    breakWith = reject;
  });
  broken.catch(() => {});
  void cluster.lost.then(breakWith);

  const defaults = {
    connection,
    namespace,
    dataConverter,
    // Workflows start sooner on the main thread, but the SDK then installs hooks for the whole process.
    debugMode: runsAs !== "library",
    ...(cluster.embedded ? FEW_POLLS : {}),
  };
  let isClosed = false;
  const workers = new Map<string, Promise<Served>>();
  async function serve(taskQueue: string, given: Partial<WorkerOptions>, isPrivate = false): Promise<Worker> {
    // Nothing would ever stop a worker that was started now.
    if (isClosed) return broken;
    async function start(): Promise<Served> {
      const activity = [...(given.interceptors?.activity ?? []), ...(cluster.embedded ? [] : [sparingHeartbeats])];
      const interceptors = { ...given.interceptors, activity };
      const worker = await createWorker({ ...defaults, taskQueue, ...given, interceptors }, onProgress);
      return { worker, stopped: worker.run().catch(breakWith), isPrivate };
    }
    const started = workers.get(taskQueue) ?? start();
    workers.set(taskQueue, started);
    return (await started).worker;
  }

  async function close(reason: unknown): Promise<void> {
    isClosed = true;
    breakWith(reason);
    const served = await Promise.all(workers.values());
    for (const { worker } of served) if (worker.getState() === "RUNNING") worker.shutdown();
    const disconnected = allStopped(served).then(() => disconnectWorker(connection));
    // A command does not wait for this, so a failure must not count as unhandled.
    disconnected.catch(() => {});
    // A task on a shared queue that this worker took and dropped would be stuck until it timed out. A private queue's
    // can be dropped, if the process is about to end.
    await (runsAs === "command" ? allStopped(served.filter(({ isPrivate }) => !isPrivate)) : disconnected);
    cluster.release();
  }

  const needsToken = cluster.embedded && uiUrl !== undefined && new URL(uiUrl).pathname !== "/";
  const addressOf = (id: string) =>
    `${uiUrl}/namespaces/${encodeURIComponent(namespace)}/workflows/${encodeURIComponent(id)}`;

  return {
    client: new Client({ connection, namespace, dataConverter }),
    cluster,
    home,
    broken,
    serve,
    close,
    async serveWaiting() {
      const activities = waitActivities(home, {
        // Whoever a cluster lets in may answer.
        mayAnswer: keyring ? sealedSignals(keyring) : () => true,
        isShared: !cluster.embedded,
      });
      await serve(WAITS_QUEUE, { ...WAITS_WORKER, activities });
    },
    signalHandle(name, workflowId, runId) {
      const sender = new Client({ connection, namespace, dataConverter: keyring && sealingConverter(keyring, name) });
      return sender.workflow.getHandle(workflowId, runId);
    },
    pageOf: (id) => (uiUrl && !needsToken ? addressOf(id) : null),
    privatePageOf: (id) => (needsToken ? addressOf(id) : null),
  };
}
