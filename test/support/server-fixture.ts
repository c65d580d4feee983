import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { onTestFinished, vi } from "vitest";
import { sealingConverter } from "../../src/worker/access/codec.ts";
import { type Cluster, openCluster } from "../../src/worker/cluster.ts";
import { scratchFolder } from "./fixtures.ts";

export const temporal = process.env.TEMPORAL_CLI_PATH;

/** Polls until the check stops throwing. */
export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 60_000, interval: 20 });

/** Listens on a loopback port until closed or the test ends. */
export async function occupy(port = 0) {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
  });
  return { port: (server.address() as AddressInfo).port, close: () => once(server.close(), "close") };
}

export const portOf = (cluster: Cluster) => Number(cluster.connection.address.split(":")[1]);

/** A state folder, and the processes that were started for it. */
export function stateFolder(name = "state") {
  const root = scratchFolder();
  const home = join(root, name);
  const folder = join(home, "server");
  const env = { PATH: process.env.PATH, HOME: root, TEMPORAL_CLI_PATH: temporal };
  const clusters: Cluster[] = [];
  const pids = (...words: string[]) =>
    execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(root) && words.some((word) => line.includes(word)))
      .map((line) => Number.parseInt(line, 10));
  const servers = () => pids("start-dev");
  const supervisors = () => pids("supervisor.js");
  async function stopped() {
    for (const cluster of clusters) cluster.release();
    // Listing the processes is slow, so this polls less often than `eventually`.
    await vi.waitUntil(() => pids("start-dev", "supervisor.js").length === 0, { timeout: 60_000, interval: 150 });
  }
  async function open(options: Partial<Parameters<typeof openCluster>[0]> = {}) {
    const cluster = await openCluster({ home, say: () => {}, ...options, env: { ...env, ...options.env } });
    clusters.push(cluster);
    return cluster;
  }
  const record = () => JSON.parse(readFileSync(join(folder, "server.json"), "utf8"));
  onTestFinished(stopped);
  return { root, home, folder, env, open, stopped, servers, supervisors, record };
}

/**
 * A client that does not retry, so that a test fails if the server is not ready.
 * It has the payload key only if `answer` names a signal that it is to send.
 */
export function clientOf(cluster: Pick<Cluster, "connection" | "keyring">, answer?: string): Client {
  const connection = Connection.lazy({ ...cluster.connection, interceptors: [] });
  onTestFinished(() => connection.close());
  const dataConverter = answer ? sealingConverter(cluster.keyring, answer) : undefined;
  return new Client({ connection, dataConverter });
}

export const startWaiting = (client: Client, workflowId = "waiting") =>
  client.workflow.start("wait", { workflowId, taskQueue: "nobody" });

export const statusOf = async (client: Client, workflowId = "waiting") =>
  (await client.workflow.getHandle(workflowId).describe()).status.name;
