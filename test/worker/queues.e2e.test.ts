// Whoever can reach a cluster can schedule any activity on any queue.
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger, Worker } from "@temporalio/worker";
import { expect, onTestFinished, test } from "vitest";
import { connectWorker } from "../../src/worker/worker.ts";
import { DRAFTS_QUEUE, FLEET_QUEUE, stepsQueueOf } from "../../src/workflows/messages.ts";
import { aProject, eventually } from "../support/fixtures.ts";
import { untilSaid } from "../support/plans.mjs";
import { clientOf, stateFolder } from "../support/server-fixture.ts";

/** A cluster, and a way to learn why an activity fails there. */
async function aCluster(project) {
  const cluster = await stateFolder().open();
  project.env.TEMPORAL_ADDRESS = cluster.connection.address;
  const client = clientOf(cluster);
  const workflowBundle = await bundleWorkflowCode({
    workflowsPath: join(import.meta.dirname, "../support", "calling-workflow.mjs"),
    logger: new DefaultLogger("ERROR"),
  });
  const connection = await connectWorker(cluster);
  const worker = await Worker.create({ connection, taskQueue: "caller", workflowBundle });
  const stopped = worker.run();
  onTestFinished(async () => {
    worker.shutdown();
    await stopped;
    await connection.close();
  });
  const refusal = (taskQueue: string, name: string, workflowId = name, ...args: unknown[]) =>
    client.workflow.execute("call", { workflowId, taskQueue: "caller", args: [taskQueue, name, args] });
  return { client, refusal };
}

test("a worker's queues have only their own activities, and read no path of its machine", async () => {
  const project = await aProject();
  const { refusal } = await aCluster(project);
  await untilSaid(project.start(["worker", "--allow-repo", "https://git.example/team/*"]), "RUNNING");
  const elsewhere = ["runExperiment", "designExperiment", "reviewPlan", "archiveQuestion", "archivePlan"];
  for (const name of [...elsewhere, "survey", "reviewShard", "planAudit", "archiveAudit"])
    expect(await refusal(DRAFTS_QUEUE, name)).toContain("is not registered");
  for (const name of [...elsewhere, "draftPlan", "record", "publish"])
    expect(await refusal(FLEET_QUEUE, name)).toContain("is not registered");
  for (const name of ["runExperiment", "reviewShard", "draftPlan"])
    expect(await refusal(stepsQueueOf(null), name)).toContain("is not registered");
  const snapshot = { store: join(project.dir, ".git"), workDir: project.dir, remote: null };
  expect(await refusal(FLEET_QUEUE, "planAudit", "local", { snapshot }, [], [])).toContain("only pushed commits");
  const change = { request: { job: { snapshot } } };
  expect(await refusal(stepsQueueOf(null), "loadHistory", "local steps", change)).toContain("only pushed commits");
});

test("a command's queue works only for its own run, and runs no code without --prove", async () => {
  const project = await aProject({ reply: () => ({ hang: true }) });
  const { client, refusal } = await aCluster(project);
  project.start(["review", "--base", "main"]);
  const { taskQueue, workflowId } = await eventually(async () => {
    for await (const run of client.workflow.list()) return run;
  });
  expect(await refusal(taskQueue, "survey")).toContain("only the command that opened it");
  expect(await refusal(taskQueue, "runExperiment", `${workflowId}-child`)).toContain("is not registered");
});
