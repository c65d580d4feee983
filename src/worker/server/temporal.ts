// The server process and its files. Paths are relative to the keeper's folder: the server puts the database's path
// into a URL without escaping it.
import { execFileSync, spawn } from "node:child_process";
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GateError } from "../../gate/errors.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { freePort, isPort, LOOPBACK, type Ports } from "./ports.ts";
import { RETENTION, tuningFlags } from "./settings.ts";

const DATABASE = "temporal.db";
/** Present until the first boot is over. A kill during that boot breaks the database, which no command has yet used. */
const UNFINISHED = "first-boot";
const RECORD = "server.json";
const LOG = "server.log";
const BOOT_TIMEOUT_MS = 30_000;

/** Keeps the user's presets for the CLI away from the server, and tells this folder's server from any other process. */
const SIGNATURE = `--env-file=${resolve("presets.yaml")}`;

function readRecord(): Partial<Ports> & { pid?: number } {
  try {
    const { pid, grpc, ui } = JSON.parse(readFileSync(RECORD, "utf8"));
    return [grpc, ui].every(isPort) ? { pid, grpc, ui } : {};
  } catch {
    return {};
  }
}

function isServer(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // Slim Linux images have no ps.
    const command =
      process.platform === "linux"
        ? readFileSync(`/proc/${pid}/cmdline`, "utf8")
        : execFileSync("/bin/ps", ["-ww", "-o", "args=", "-p", `${pid}`], {
            encoding: "utf8",
            env: { LC_ALL: "en_US.UTF-8" },
          });
    return command.includes(SIGNATURE);
  } catch {
    return false;
  }
}

let child: { pid?: number; exited: Promise<unknown> } | undefined;

function killGroup(pid: number) {
  try {
    // SIGTERM takes the server over a second, and all that it has acknowledged is on disk already.
    process.kill(-pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

export async function stopServer(): Promise<void> {
  if (child?.pid) killGroup(child.pid);
  await child?.exited;
}

/** Resolves when the server can start a workflow. A server that a dead keeper left behind is replaced. */
export async function startServer(temporal: string): Promise<{ ports: Ports; exited: Promise<unknown> }> {
  const last = readRecord();
  if (last.pid && isServer(last.pid)) {
    killGroup(last.pid);
    await letGo(last);
  }
  for (let attempt = 1; ; attempt++) {
    const ports = { grpc: await freePort(last.grpc), ui: await freePort(last.ui) };
    const booted = await boot(temporal, ports);
    if (booted) return { ports, exited: booted.exited };
    await stopServer();
    const log = readFileSync(LOG, "utf8");
    // A port can be taken between our check and the server's use of it.
    if (attempt === 3 || !/address already in use|can't set .*port/.test(log)) throw failure(temporal, log);
  }
}

/** A killed process closes its files a moment later. */
async function letGo({ grpc }: Partial<Ports>) {
  for (let i = 0; i < 200 && (await freePort(grpc)) !== grpc; i++) await sleep(10);
}

async function boot(temporal: string, ports: Ports) {
  const firstBoot = existsSync(UNFINISHED) || !existsSync(DATABASE);
  if (firstBoot) {
    writeFileSync(UNFINISHED, "");
    for (const suffix of ["", "-wal", "-shm", "-journal"]) rmSync(DATABASE + suffix, { force: true });
  }
  const http = await freePort();
  const where = [`--ip=${LOOPBACK}`, `--port=${ports.grpc}`, `--ui-port=${ports.ui}`, `--http-port=${http}`];
  const log = openSync(LOG, "w");
  const server = spawn(
    temporal,
    [
      "server",
      "start-dev",
      SIGNATURE,
      ...where,
      `--db-filename=${DATABASE}`,
      "--log-level=error",
      ...tuningFlags(firstBoot),
    ],
    // A process group of its own, since `temporal` may be a wrapper script.
    { detached: true, env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" }, stdio: ["ignore", log, log] },
  );
  closeSync(log);
  const over = new AbortController();
  const deadline = setTimeout(() => over.abort(), BOOT_TIMEOUT_MS);
  const exited = new Promise((done) => {
    server.on("exit", done).on("error", (error) => done(writeFileSync(LOG, error.message)));
  }).then(() => {
    if (server.pid) killGroup(server.pid);
    running.pid = undefined;
    over.abort();
  });
  const running = { pid: server.pid, exited };
  child = running;
  writeFileSync(`${RECORD}.new`, JSON.stringify({ ...ports, pid: server.pid }));
  renameSync(`${RECORD}.new`, RECORD);

  async function answers(status: number, path: string, body?: object) {
    while (!over.signal.aborted) {
      if ((await call(http, path, body, over.signal)) === status) return true;
      await sleep(5);
    }
    return false;
  }
  const ready =
    (await (firstBoot
      ? answers(200, "/update", { config: { workflowExecutionRetentionTtl: RETENTION } })
      : answers(200, ""))) &&
    // Only the history service, with its shard loaded, can say that a workflow does not exist.
    (await answers(404, "/workflows/absent"));
  clearTimeout(deadline);
  if (!ready) return undefined;
  if (firstBoot) {
    rmSync(UNFINISHED);
    // Were the marker to come back after a power cut, it would cost the database.
    const folder = openSync(".", "r");
    fsyncSync(folder);
    closeSync(folder);
  }
  return { exited };
}

const call = (port: number, path: string, body: object | undefined, signal: AbortSignal) =>
  new Promise<number | undefined>((done) => {
    const target = { host: LOOPBACK, port, path: `/api/v1/namespaces/default${path}`, method: body ? "POST" : "GET" };
    request({ ...target, signal, agent: false }, (response) => done(response.resume().statusCode))
      .on("error", () => done(undefined))
      .end(body && JSON.stringify(body));
  });

function failure(temporal: string, log: string): GateError {
  const lines = log.split("\n").filter((line) => line.trim());
  const words = lines.findLast((line) => /error|panic/i.test(line)) ?? lines.at(-1) ?? "(nothing)";
  const remedy = /database is locked/.test(log)
    ? `Another server is using ${resolve(DATABASE)}: stop it.`
    : /sql|database|no such table/i.test(log) && !existsSync(UNFINISHED)
      ? `If the disk is not full, its database is damaged or was made by another version of Temporal. To start afresh, move ${resolve()} away: gates that wait for a decision go with it, and stored reports are kept.`
      : `Check that the disk is not full and that ${temporal} is Temporal's CLI, 1.7 or later; TEMPORAL_CLI_PATH chooses another.`;
  return new GateError(
    `The embedded Temporal server did not start. It said: ${clip(oneLine(words), 600)}\n${remedy} The full log is ${resolve(LOG)}.`,
  );
}
