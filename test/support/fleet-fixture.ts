import { join } from "node:path";
import { PassThrough } from "node:stream";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { run as runWorker } from "../../src/client/commands/worker.ts";
import { openSession } from "../../src/client/session.ts";
import { fleetWorkers } from "../../src/worker/fleet/pollers.ts";
import { installRuntime } from "../../src/worker/worker.ts";
import { runInProcess } from "./command-in-process.ts";
import { joinFleet, startServer } from "./fleet.mjs";
import { eventually, openProject } from "./project.mjs";

/**
 * The `worker` command in this process, with a state folder of its own. It is cheaper than `fleet.worker`, but it
 * takes no signal, has no log, and must be the fleet's only worker.
 */
async function startWorkerInProcess(fleet, { allow = fleet.url, env = {}, concurrency = 48 } = {}) {
  // The command would otherwise send the log of every later worker in this process to standard error.
  installRuntime();
  const session = openSession({
    cwd: fleet.root,
    env: { ...fleet.env, ...fleet.cluster, REVIEW_GATE_HOME: join(fleet.root, "worker"), ...env },
    stderr: new PassThrough(),
  });
  onTestFinished(() => session.close());
  const ended = runWorker(session, { allowRepo: [allow], concurrency, grace: 0, listen: "127.0.0.1" });
  const isPolling = async () => (await fleetWorkers(fleet.client)).length > 0;
  await Promise.race([ended, eventually(isPolling, "a worker")]);
}

/**
 * Starts one server for a file's tests, and gives a function that makes a project with a fleet on it. That function
 * takes the test's context, because tests may run concurrently. Its `run`, `call` and `review` run in this process,
 * unless the test is a concurrent one.
 */
export function fleets(config?) {
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    server = await startServer({ config });
  });
  afterAll(() => server.close());
  return async (context, options?) => {
    const project = await openProject(options);
    context.onTestFinished(project.close);
    if (!context.task.concurrent) {
      project.run = (args, { cwd = project.dir, env } = {}) =>
        runInProcess(args, { cwd, env: { ...project.env, ...env } });
    }
    const fleet = { ...project, ...(await joinFleet(server, project)) };
    return { ...fleet, workerInProcess: (settings?) => startWorkerInProcess(fleet, settings) };
  };
}
