import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test } from "vitest";
import { GateError } from "../../src/gate/errors.ts";
import { connectWorker, disconnectWorker } from "../../src/worker/worker.ts";
import { script } from "../support/fixtures.ts";
import { freePort } from "../support/ports.mjs";
import {
  clientOf,
  eventually,
  occupy,
  portOf,
  startWaiting,
  stateFolder,
  statusOf,
  temporal,
} from "../support/server-fixture.ts";

/** A process that opens the cluster, prints its address, and releases it when its input ends. */
function command(state: ReturnType<typeof stateFolder>) {
  const outfile = join(state.root, "command.mjs");
  const contents = `
    import { openCluster } from "./src/worker/cluster.ts";
    const cluster = await openCluster({ home: process.env.STATE, env: process.env, say() {} });
    console.log(cluster.connection.address);
    process.stdin.on("end", cluster.release).resume();`;
  buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, format: "esm", platform: "node", outfile });
  const env = { ...state.env, STATE: state.home, NODE_PATH: state.root };
  // The bundle finds the supervisor by resolving the package's name.
  symlinkSync(resolve(), join(state.root, "review-gate"));
  const child = spawn(process.execPath, [outfile], { env });
  onTestFinished(() => {
    child.kill("SIGKILL");
  });
  return { child, address: once(child.stdout, "data").then((data) => `${data}`.trim()) };
}

describe("a state folder's server", () => {
  test("takes a workflow at once, keeps history for 90 days, and has a UI", async () => {
    const state = stateFolder();
    const cluster = await state.open();
    const client = clientOf(cluster);
    await startWaiting(client);
    const { config } = await client.workflowService.describeNamespace({ namespace: "default" });
    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(90 * 86_400);
    expect(cluster).toMatchObject({ embedded: true, namespace: "default" });
    const page = `${cluster.uiUrl}/api/v1/namespaces/default/workflows/waiting`;
    await eventually(async () => expect((await fetch(page)).status).toBe(200));
    expect(statSync(join(state.folder, "temporal.db")).mode & 0o077).toBe(0);
  });

  test("is used when TEMPORAL_ADDRESS is empty, whatever the namespace, and not when it names a cluster", async () => {
    const embedded = await stateFolder().open({ env: { TEMPORAL_ADDRESS: "", TEMPORAL_NAMESPACE: "team" } });
    expect(embedded).toMatchObject({ embedded: true, namespace: "default" });
    await startWaiting(clientOf(embedded));
    const env = { TEMPORAL_ADDRESS: `${embedded.connection.address}\n`, TEMPORAL_API_KEY: "" };
    const cluster = await stateFolder().open({ env });
    expect(cluster).toMatchObject({ embedded: false, namespace: "default", uiUrl: undefined });
    expect(await statusOf(clientOf(cluster))).toBe("RUNNING");
  });

  test("is shared, then stops and comes back with its workflows and ports, in a folder of any name", async () => {
    const state = stateFolder(`a folder with spaces, 100% #odd? é/${"long/".repeat(30)}`);
    const first = await state.open();
    const second = await state.open();
    const { pid } = state.record();
    first.release();
    await sleep(600);
    await startWaiting(clientOf(second));
    expect(state.servers()).toEqual([pid]);
    await state.stopped();
    const third = await state.open();
    expect([third.connection, third.uiUrl]).toEqual([first.connection, first.uiUrl]);
    expect(await statusOf(clientOf(third))).toBe("RUNNING");
  });

  test("is one server for many commands that start together", async () => {
    const state = stateFolder();
    const clusters = await Promise.all(Array.from({ length: 12 }, () => state.open()));
    expect(new Set(clusters.map(portOf)).size).toBe(1);
    await Promise.all(clusters.map((cluster, i) => startWaiting(clientOf(cluster), `w${i}`)));
    expect(state.servers()).toHaveLength(1);
  });

  test("serves a command that arrives as it stops", async () => {
    const state = stateFolder();
    // The server stops 250 ms after its last command.
    for (const [i, gapMs] of [0, 246, 250, 254, 265, 0].entries()) {
      const cluster = await state.open();
      await startWaiting(clientOf(cluster), `w${i}`);
      expect(await statusOf(clientOf(cluster), "w0")).toBe("RUNNING");
      cluster.release();
      await sleep(gapMs);
    }
  });

  test("keeps neither a finished command alive nor its output open", async () => {
    const state = stateFolder();
    const { child, address } = command(state);
    const printed = await address;
    expect((await state.open()).connection.address).toBe(printed);
    child.stdin.end();
    expect(await Promise.all([text(child.stderr), once(child, "close")])).toEqual(["", [0, null]]);
    expect(state.servers()).toHaveLength(1);
  });

  test("gets no credentials, and does not check for versions", async () => {
    const state = stateFolder();
    const wrapper = script(join(state.root, "wrapper"), `env > "$HOME/env"; "${temporal}" "$@"`);
    await state.open({ env: { TEMPORAL_CLI_PATH: wrapper, ANTHROPIC_API_KEY: "hush", GITHUB_TOKEN: "hush" } });
    const seen = readFileSync(join(state.root, "env"), "utf8");
    expect(seen).toContain("TEMPORAL_VERSION_CHECK_DISABLED=1");
    expect(seen).not.toContain("hush");
  });

  test("moves when its last port was taken, and ignores a record that was cut short", async () => {
    const state = stateFolder();
    const first = await state.open();
    await startWaiting(clientOf(first));
    await state.stopped();
    await occupy(portOf(first));
    const second = await state.open();
    expect(portOf(second)).not.toBe(portOf(first));
    expect(await statusOf(clientOf(second))).toBe("RUNNING");

    await state.stopped();
    writeFileSync(join(state.folder, "server.json"), '{"pid":');
    expect(await statusOf(clientOf(await state.open()))).toBe("RUNNING");
  });
});

describe("after a kill", () => {
  test.each(["booting", "running"])("of its only command while %s, it stops", async (moment) => {
    const state = stateFolder();
    const { child, address } = command(state);
    await (moment === "running" ? address : eventually(state.record));
    child.kill("SIGKILL");
    await state.stopped();
    await startWaiting(clientOf(await state.open()));
  });

  test("of the server, the supervisor or both, it comes back for a connected client, with its signals", async () => {
    const state = stateFolder();
    const client = clientOf(await state.open());
    await state.open();
    const handle = await startWaiting(client);
    let signals = 0;
    for (const victims of [["server"], ["supervisor"], ["supervisor", "server"]]) {
      // A supervisor that lost the race to restart the server may still be ending.
      await eventually(() => expect(state.supervisors()).toHaveLength(1));
      const pids = { server: state.record().pid, supervisor: state.supervisors()[0] };
      await handle.signal("override");
      signals++;
      for (const victim of victims) process.kill(pids[victim], "SIGKILL");
      await eventually(() => expect(state.record().pid).not.toBe(pids.server));
      const { events } = await eventually(() => handle.fetchHistory());
      expect(events?.filter((event) => event.workflowExecutionSignaledEventAttributes)).toHaveLength(signals);
      expect(state.servers()).toHaveLength(1);
      // Until the supervisor has seen the server ready, it would take another kill for a failure to start.
      await state.open();
    }
  });

  test("of the server between a command's lease and its connection, the command waits for the restart", async () => {
    const state = stateFolder();
    const cluster = await state.open();
    const { pid } = state.record();
    process.kill(pid, "SIGKILL");
    const connection = await connectWorker(cluster);
    onTestFinished(() => disconnectWorker(connection));
    expect(state.record().pid).not.toBe(pid);
  });

  test("of its folder, it leaves no process behind", async () => {
    const state = stateFolder();
    const { uiUrl } = await state.open();
    await (await fetch(uiUrl)).text();
    expect(state.servers()).toHaveLength(2);
    rmSync(state.home, { recursive: true, maxRetries: 5 });
    await state.stopped();
    expect(state.servers()).toEqual([]);
  });

  test("a command is told if the server cannot come back", async () => {
    const state = stateFolder();
    const wrapper = script(join(state.root, "wrapper"), `exec "${temporal}" "$@"`);
    const cluster = await state.open({ env: { TEMPORAL_CLI_PATH: wrapper } });
    script(wrapper, "echo out of order; exit 1");
    process.kill(state.record().pid, "SIGKILL");
    expect((await cluster.lost).message).toContain("out of order");
  });

  test("a stale socket is cleared, and a process that now has the recorded pid is left alone", async () => {
    const state = stateFolder();
    const first = await state.open();
    const record = state.record();
    const [supervisor] = state.supervisors();
    first.release();
    for (const pid of [supervisor, record.pid]) process.kill(pid, "SIGKILL");
    await state.stopped();
    expect(readdirSync(join(state.folder, "door"))).toHaveLength(1);
    const other = stateFolder();
    await other.open();
    const { pid } = other.record();
    writeFileSync(join(state.folder, "server.json"), JSON.stringify({ ...record, pid }));
    await startWaiting(clientOf(await state.open()));
    expect(other.servers()).toEqual([pid]);
  });

  test("a database whose first boot did not finish is made again", async () => {
    const state = stateFolder();
    const dying = script(join(state.root, "dying"), "echo half a schema > temporal.db; kill -9 $$");
    await expect(state.open({ env: { TEMPORAL_CLI_PATH: dying } })).rejects.toThrow(GateError);
    expect(readFileSync(join(state.folder, "temporal.db"), "utf8")).toBe("half a schema\n");
    await startWaiting(clientOf(await state.open()));
  });
});

describe("a server that cannot start", () => {
  test.each([
    ["not a database ".repeat(500), /It said: .*not a database.*\n.*damaged.*move .* away/],
    ["", /It said: .*no such table.*\n.*damaged/],
  ])("says why, and keeps the damaged database (%#)", async (content, message) => {
    const state = stateFolder();
    await state.open();
    await state.stopped();
    const database = join(state.folder, "temporal.db");
    for (const file of [database, `${database}-wal`]) writeFileSync(file, content);
    const { ino } = statSync(database);
    const results = await Promise.allSettled([state.open(), state.open()]);
    for (const result of results)
      expect(result).toMatchObject({ reason: { name: "GateError", message: expect.stringMatching(message) } });
    expect(statSync(database).ino).toBe(ino);
    expect(readFileSync(database, "utf8").startsWith(content)).toBe(true);
  });

  test("is reported when release 0.1 runs it, because that server answers anyone", async () => {
    const state = stateFolder();
    const greeting = `${JSON.stringify({ ports: { grpc: 1, ui: 2 } })}\n`;
    const supervisor = createServer((socket) => socket.on("data", () => socket.write(greeting)));
    mkdirSync(join(state.folder, "door"), { recursive: true });
    await once(supervisor.listen(join(state.folder, "door", "old")), "listening");
    await expect(state.open()).rejects.toThrow("is held by an older release");
    supervisor.close();
    await startWaiting(clientOf(await state.open()));
  });

  test("names a program that is not Temporal", async () => {
    const state = stateFolder();
    const path = join(state.root, "broken");
    writeFileSync(path, "#!/no/such/shell\n", { mode: 0o755 });
    await expect(state.open({ env: { TEMPORAL_CLI_PATH: path } })).rejects.toThrow(/broken is Temporal's CLI/);
  });
});

describe("a chosen port for the web UI", () => {
  const statusAt = async ({ uiUrl }) => (await fetch(`${uiUrl}/api/v1/namespaces/default/workflows/waiting`)).status;

  test("reaches a server that already runs, and others link to it until it is released", async () => {
    const state = stateFolder();
    const first = await state.open();
    await startWaiting(clientOf(first));
    const servedUi = await freePort();
    const served = await state.open({ servedUi });
    expect([served.uiUrl, await statusAt(served)]).toEqual([`http://127.0.0.1:${servedUi}`, 200]);
    expect(await (await fetch(`${served.uiUrl}/`)).text()).toContain("<html");
    expect((await state.open()).uiUrl).toBe(served.uiUrl);
    served.release();
    await eventually(async () => expect((await state.open()).uiUrl).toBe(first.uiUrl));
    await occupy(servedUi);
  });

  test("still answers after the supervisor is killed, and no server is left over", async () => {
    const state = stateFolder();
    const served = await state.open({ servedUi: await freePort() });
    await startWaiting(clientOf(served));
    await (await fetch(`${served.uiUrl}/`)).text();
    const { pid } = state.record();
    process.kill(state.supervisors()[0], "SIGKILL");
    await eventually(() => expect(state.record().pid).not.toBe(pid));
    await eventually(async () => expect(await statusAt(served)).toBe(200));
    expect(state.servers()).toEqual([state.record().pid]);
  });

  test("is refused when taken, and nothing is left running", async () => {
    const state = stateFolder();
    const { port: servedUi } = await occupy();
    await expect(state.open({ servedUi })).rejects.toThrow(`Cannot use port ${servedUi}`);
    await state.stopped();
  });
});
