// A real Temporal server, worker processes with state folders of their own, and git remotes on loopback.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { parse } from "yaml";
import { freePort } from "./ports.mjs";
import { eventually } from "./project.mjs";

export { freePort };

const COMPOSE_CONFIG = parse(readFileSync(new URL("../../deploy/dynamic-config.yaml", import.meta.url), "utf8"));

/** A server with the settings that Compose gives its own. With a `database` it can be killed and started again. */
export async function startServer({ config = {}, database } = {}) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  // The server would take two seconds to notice each new namespace.
  const quick = { "system.namespaceCacheRefreshInterval": "200ms" };
  const settings = Object.entries(COMPOSE_CONFIG).map(([name, [{ value }]]) => [name, value]);
  const flags = [
    "server",
    "start-dev",
    "--headless",
    "--ip=127.0.0.1",
    `--port=${port}`,
    ...(database ? [`--db-filename=${database}`, "--sqlite-pragma=journal_mode=WAL"] : []),
    ...Object.entries({ ...Object.fromEntries(settings), ...quick, ...config }).map(
      ([name, value]) => `--dynamic-config-value=${name}=${JSON.stringify(value)}`,
    ),
  ];
  const env = { PATH: process.env.PATH, TEMPORAL_VERSION_CHECK_DISABLED: "1" };
  const connection = Connection.lazy({ address });
  const client = new Client({ connection });
  let child;
  let exited;

  const server = {
    address,
    client,
    pid: () => child.pid,
    async start() {
      child = spawn(process.env.TEMPORAL_CLI_PATH, flags, { env, stdio: "ignore", detached: true });
      exited = once(child, "exit");
      await Promise.race([
        eventually(() => client.workflow.count().catch(() => null), "the Temporal server"),
        exited.then(() => Promise.reject(new Error("The Temporal server ended."))),
      ]);
    },
    async kill() {
      // The whole group, since `temporal` may be a wrapper script.
      if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
      await exited;
    },
    close: () => Promise.all([server.kill(), connection.close()]),
  };
  await server.start();
  return server;
}

/** The bytes of every payload in some events. */
export function payloadsIn(value) {
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return [];
  if (value.data instanceof Uint8Array) return [Buffer.from(value.data)];
  return Object.values(value).flatMap(payloadsIn);
}

/** Makes a bare copy of the project its origin, and gives the file URL. */
function addOrigin(project) {
  const path = join(project.root, "team", "meter.git");
  project.git("clone", "--quiet", "--bare", ".", path);
  project.git("remote", "add", "origin", pathToFileURL(path).href);
  project.git("fetch", "--quiet", "origin");
  return pathToFileURL(path).href;
}

/** Serves that origin over git's smart HTTP protocol, to those who know the password if there is one. */
export async function serveOrigin(project, password) {
  const server = createServer(async (request, response) => {
    const { authorization = "", "content-type": type, "content-encoding": encoding } = request.headers;
    if (password && !atob(authorization.slice("Basic ".length)).endsWith(`:${password}`))
      return response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const { pathname, search } = new URL(request.url, "http://127.0.0.1");
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: project.root,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: type,
      HTTP_CONTENT_ENCODING: encoding,
      GIT_PROTOCOL: request.headers["git-protocol"],
    };
    const output = execFileSync("git", ["http-backend"], { env, input: await buffer(request), stdio: "pipe" });
    const end = output.indexOf("\r\n\r\n");
    const lines = output.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(end + 4));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/team/meter.git`,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}

/** A project's side of a fleet. Each has a namespace of its own on the server, and so its own queue. */
export async function joinFleet(server, project) {
  const namespace = `fleet-${crypto.randomUUID()}`;
  const { connection } = server.client;
  await connection.workflowService.registerNamespace({
    namespace,
    workflowExecutionRetentionPeriod: { seconds: 86_400 },
  });
  const client = new Client({ connection, namespace });
  await eventually(
    () =>
      client.workflow
        .getHandle("absent")
        .describe()
        .catch(({ name }) => name === "WorkflowNotFoundError"),
    "the namespace",
  );
  const cluster = { TEMPORAL_ADDRESS: server.address, TEMPORAL_NAMESPACE: namespace };
  const keyless = { ...cluster, ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
  const url = addOrigin(project);
  let homes = 0;

  /** Starts a worker, and resolves when it is ready. Its model key holds its name, so `asked` can tell its requests. */
  async function worker({ flags = [], env, name = `worker-${++homes}`, allow = url } = {}) {
    const port = await freePort();
    const started = project.start(["worker", "--allow-repo", allow, "--health-port", `${port}`, ...flags], {
      cwd: project.root,
      env: { ...cluster, REVIEW_GATE_HOME: join(project.root, name), ANTHROPIC_API_KEY: `key-of-${name}`, ...env },
    });
    const health = (path) =>
      fetch(`http://127.0.0.1:${port}${path}`).then(
        ({ status }) => status,
        () => null,
      );
    await eventually(async () => {
      if (started.child.exitCode !== null) throw new Error(`The worker ended:\n${started.seen.stderr}`);
      return (await health("/readyz")) === 200;
    }, "a worker");
    const asked = () =>
      project.model.requests.filter(({ headers }) => headers.authorization === `Bearer key-of-${name}`);
    function stop(signal = "SIGTERM") {
      started.child.kill(signal);
      return started.done;
    }
    return { ...started, name, health, asked, stop };
  }

  /** The command, as a caller with no model key runs it. */
  const call = (args, env) => project.run([...args, "--format", "json"], { env: { ...keyless, ...env } });
  return {
    url,
    client,
    cluster,
    keyless,
    worker,
    call,
    review: (...args) => call(["review", "--remote", "--base", "main", ...args]),
    push: () => project.git("push", "--quiet", "--force", "origin", "HEAD"),
    /** Every run, with its history. */
    async runs(query) {
      const runs = [];
      for await (const run of client.workflow.list({ query })) {
        const { events } = await client.workflow.getHandle(run.workflowId, run.runId).fetchHistory();
        runs.push({ ...run, events });
      }
      return runs;
    },
  };
}
