// Starting the embedded server costs more than most tests do, so the tests of one Vitest worker take turns on one.
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Connection } from "@temporalio/client";
import { onTestFinished } from "vitest";
import { openCluster } from "../../src/worker/cluster.ts";
import { serverStopped } from "./server-process.ts";

/** The server is never released. It stops when this process ends. */
async function startSharedServer() {
  // Vitest starts new workers for each project. Each takes over the database of the one whose place it has.
  const home = join(tmpdir(), `server-${process.env.VITEST_POOL_ID}`);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    TEMPORAL_CLI_PATH: process.env.TEMPORAL_CLI_PATH,
  };
  const open = () => openCluster({ home, env, say() {} });
  // On its first boot a server reads its namespaces ten times a second, which adds up over a whole test run.
  if (!existsSync(home)) {
    mkdirSync(home);
    (await open()).release();
    await serverStopped({ home });
  }
  const { connection, namespace, uiUrl } = await open();
  const { workflowService } = Connection.lazy(connection);

  /** The next test's workers would otherwise pick these up. */
  async function terminateAll() {
    const query = 'ExecutionStatus = "Running"';
    const { executions } = await workflowService.listWorkflowExecutions({ namespace, query });
    const terminations = executions.map(({ execution }) =>
      workflowService.terminateWorkflowExecution({ namespace, workflowExecution: execution }),
    );
    // A listing lags behind, so some of them have already ended.
    await Promise.allSettled(terminations);
  }

  /** Makes this the embedded server of a command's state folder, unless the command is to have another Temporal. */
  function linkTo({ REVIEW_GATE_HOME, TEMPORAL_CLI_PATH }: NodeJS.ProcessEnv) {
    const link = join(REVIEW_GATE_HOME, "server");
    if (TEMPORAL_CLI_PATH !== env.TEMPORAL_CLI_PATH) {
      rmSync(link, { force: true });
    } else if (!existsSync(link)) {
      mkdirSync(REVIEW_GATE_HOME, { recursive: true });
      symlinkSync(join(home, "server"), link);
    }
  }

  return { address: connection.address, uiUrl, linkTo, terminateAll };
}

let started: ReturnType<typeof startSharedServer> | undefined;

/** The shared server, for the current test. Tests that run concurrently cannot use it. */
export async function useSharedServer() {
  started ??= startSharedServer();
  const server = await started;
  onTestFinished(server.terminateAll);
  return server;
}
