// Ways to keep or replace a project's Temporal server.
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openCluster } from "../../src/worker/cluster.ts";
import { clientOf } from "./server-fixture.ts";
import { useSharedServer } from "./shared-server.ts";

/** Keeps the embedded server up with no worker, and gives a client for it that can send an override. */
export async function leaseServerOf({ home, env }) {
  const cluster = await openCluster({ home, env, say() {} });
  onTestFinished(cluster.release);
  return { client: clientOf(cluster, "override"), release: cluster.release };
}

/** Makes the project use the shared server as a cluster. `machine` gives the options of a run with other state. */
export async function onCluster(project) {
  const { address, uiUrl } = await useSharedServer();
  Object.assign(project.env, { TEMPORAL_ADDRESS: address, TEMPORAL_UI_URL: uiUrl });
  return { machine: (name: string) => ({ env: { REVIEW_GATE_HOME: join(project.root, name) } }) };
}
