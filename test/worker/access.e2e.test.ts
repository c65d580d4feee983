// Who can read and answer through the embedded server.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { mapValues } from "../../src/worker/access/seal.ts";
import { openCluster } from "../../src/worker/cluster.ts";
import { DRAFTS_QUEUE, FLEET_QUEUE, WAITS_QUEUE } from "../../src/workflows/messages.ts";
import { byReviewer, eventually, finds, flaw, REVIEW } from "../support/fixtures.ts";
import { payloadsIn } from "../support/fleet.mjs";
import { bulky, findsDefects } from "../support/fleet-trees.mjs";
import { anInProcessProject } from "../support/in-process-project.ts";
import { DRAFT, escalate, FAILING, PLAN, serve, submit, untilSaid } from "../support/plans.mjs";
import { freePort } from "../support/ports.mjs";
import { runScheduleOnce } from "../support/schedules.ts";
import { clientOf, occupy, stateFolder } from "../support/server-fixture.ts";
import { serverStopped } from "../support/server-process.ts";
import { plainPayload, portsOf, send, signalsOf, signalWith, untrustedClientOf } from "../support/untrusted-clients.ts";

const BLOCKED = byReviewer({ architect: finds(flaw("blocking", 3), flaw("blocking", 30)) });
const TITLE = "Sample 3 may be missing";
const API = "/api/v1/namespaces/default";
const OVERRIDE = { input: { payloads: [plainPayload("Fine")] } };

const gatesOf = async (project) => (await project.run(["status", "--format", "json"])).json;

async function aWaitingReview(start) {
  const command = await untilSaid(start([...REVIEW, "--wait"]), "user-metadata");
  const link = new URL(/http\S+/.exec(command.seen.stderr)[0]);
  const [, root, id] = /^(.*)\/namespaces\/default\/workflows\/([^/]+)/.exec(link.pathname);
  return { ...command, id, root, link, uiPort: Number(link.port) };
}

/** The server buffers one query for a workflow, and a waiting command sends its own. */
function ifBusy(error) {
  if (/query buffer is full/.test(error.message)) return null;
  throw error;
}

/** The text, with whatever is in base64 decoded. */
const revealed = (body: string) => body.replace(/[\w+/]{24,}/g, (run) => Buffer.from(run, "base64").toString());

describe.skipIf(process.platform !== "linux")("a web page", () => {
  test.each(["--wait", "serve"])("reads nothing and changes nothing at any port, under %s", async (mode) => {
    const project = await anInProcessProject({ reply: BLOCKED, ownServer: true });
    const served = mode === "serve" ? [(await serve(project)).child.pid] : [];
    const { id, root, link, uiPort, child, done } = await aWaitingReview(project.start);
    const workflow = `${API}/workflows/${id}`;
    const followedLink = { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" };
    expect((await send(uiPort, link.pathname, followedLink)).body).toContain("<html");
    expect(revealed((await send(uiPort, `${root}${workflow}/history`)).body)).toContain(TITLE);

    const ports = portsOf(project, child.pid, ...served);
    expect(ports).toContain(uiPort);
    for (const port of ports) {
      const rebound = {
        host: `evil.test:${port}`,
        origin: `http://evil.test:${port}`,
        "sec-fetch-site": "same-origin",
      };
      const senders = [
        // A page that shares the origin can read the cookie that guards Temporal's own UI.
        { ...rebound, cookie: "_csrf=known", "x-csrf-token": "known" },
        { host: `127.0.0.1.evil.test:${port}` },
        { origin: "http://evil.test" },
        { origin: "http://127.0.0.1:1", "sec-fetch-site": "same-site" },
        { origin: "null" },
        { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" },
      ];
      for (const headers of senders) {
        // Even a page that has learnt the token.
        for (const base of new Set(["", root])) {
          for (const path of [`${workflow}/history`, `${API}/workflows`])
            expect(revealed((await send(port, base + path, headers)).body)).not.toMatch(/Sample 3|reviewQuestion/);
          for (const type of [
            "text/plain",
            "application/json",
            "application/x-www-form-urlencoded",
            "application/grpc",
          ]) {
            const post = (path, body) => send(port, base + path, { ...headers, "content-type": type }, body);
            await post(`${workflow}/signal/override`, OVERRIDE);
            await post(`${workflow}/terminate`, {});
            const started = await post(`${API}/workflows/w`, { workflowType: { name: "w" }, taskQueue: { name: "w" } });
            expect(started.body).not.toContain("runId");
          }
        }
      }
    }
    expect(await signalsOf(untrustedClientOf(project), id)).toEqual([]);

    const ownPage = { origin: link.origin, "sec-fetch-site": "same-origin" };
    await send(uiPort, `${root}${workflow}/signal/override`, ownPage, OVERRIDE);
    const { code, json } = await done;
    expect([code, json.decision.reason]).toEqual([0, "Fine"]);
  });
});

describe("another user of the machine", () => {
  test("reads no finding in any history, and needs the token for the web UI", async () => {
    const project = await anInProcessProject({ reply: BLOCKED, ownServer: true });
    const { id, root, uiPort } = await aWaitingReview(project.startInProcess);
    const untrusted = untrustedClientOf(project);
    const listed = await eventually(async () => {
      const { executions } = await untrusted.workflowService.listWorkflowExecutions({ namespace: "default" });
      return executions.length === 2 && executions;
    });
    const histories: object[] = [listed];
    for (const { execution } of listed) {
      histories.push(await untrusted.workflow.getHandle(execution.workflowId).fetchHistory());
    }
    const execution = { workflowId: id };
    for (const queryType of ["state", "__temporal_workflow_metadata"]) {
      const request = { namespace: "default", execution, query: { queryType } };
      histories.push(await eventually(() => untrusted.workflowService.queryWorkflow(request).catch(ifBusy)));
    }
    const seen = Buffer.concat(payloadsIn(histories));
    expect(seen.length).toBeGreaterThan(1000);
    expect(String(seen)).not.toMatch(/Sample 3|src\/app\.ts|CR-001|topic|my project/);

    for (const guess of ["", `/${"0".repeat(32)}`, root.slice(0, -1), `${root}0`]) {
      expect((await send(uiPort, `${guess}${API}/workflows/${id}/history`)).status).toBe(403);
      expect((await send(uiPort, `${guess}${API}/workflows/${id}/signal/override`, {}, OVERRIDE)).status).toBe(403);
    }
  });

  test("cannot answer or stall a question, with any payload, with none, or with a copy of a sealed one", async () => {
    const project = await anInProcessProject({ reply: BLOCKED });
    const { id, done } = await aWaitingReview(project.startInProcess);
    await project.run(["decide", id, "dismiss", "CR-001", "--reason", "Checked"]);
    const untrusted = untrustedClientOf(project);
    const handle = untrusted.workflow.getHandle(id);
    const [dismissal] = (await signalsOf(untrusted, id))[0].input.payloads;
    const { summary } = (await handle.fetchHistory()).events[0].userMetadata;

    await handle.signal("__temporal_override");
    await handle.signal("override", "Fine");
    await handle.signal("dismiss", "CR-002 fine");
    await handle.signal("cancel");
    await handle.signal("cancel", "Fine");
    await signalWith(untrusted, id, "override", dismissal);
    await signalWith(untrusted, id, "override", summary);
    await signalWith(untrusted, id, "cancel", { ...dismissal, data: dismissal.data.subarray(1) });
    await signalWith(untrusted, id, "cancel", {});
    const [gate] = await gatesOf(project);
    expect([gate.state, gate.ignored.length]).toEqual(["waiting", 9]);
    expect(gate.ignored.filter(({ why }) => why.includes("did not come through"))).toHaveLength(6);

    const odd = [
      { __temporal_external_storage_reference: "true" },
      { encoding: "json/protobuf", messageType: "temporal.api.sdk.v1.ExternalStorageReference" },
      { encoding: "", label: "" },
      { encoding: [0xff, 0xc3], label: [0xf0] },
    ];
    for (const fields of odd) {
      const payload = { metadata: mapValues(fields, Buffer.from), data: Buffer.alloc(40) };
      await untrusted.workflowService.signalWorkflowExecution({
        namespace: "default",
        workflowExecution: { workflowId: id },
        signalName: "cancel",
        input: { payloads: [payload] },
        header: { fields: { odd: payload } },
      });
    }

    await project.run(["decide", id, "override", "--reason", "Ours"]);
    const { code, json } = await done;
    expect([code, json.decision.reason]).toEqual([0, "Ours"]);
  });

  test("cannot send again an override that came too early", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const { id } = (await submit(project, 1, "--iteration", "2")).json;
    expect((await project.run(["decide", id, "override", "--reason", "Early"])).code).toBe(2);
    const untrusted = untrustedClientOf(project);
    const [early] = await signalsOf(untrusted, id);
    await submit(project, 2);
    await untilSaid(project.startInProcess([...PLAN, "--wait"]), "Waiting for");
    await signalWith(untrusted, id, "override", ...early.input.payloads);
    await signalWith(untrusted, id, "revise");
    const { code, json } = await project.run(PLAN);
    expect([code, json.decision]).toEqual([3, null]);
  });

  test("cannot start work, and what they start does not get in the way of `status`", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    await serve(project);
    const untrusted = untrustedClientOf(project);
    const task = { choice: "revise", plan: { path: "P", text: "P", request: "R" }, blockers: [], model: { id: "m" } };
    const input = { terms: { runId: "r", timeoutMs: 60_000, fresh: true }, task, budgetUsd: 10 };
    const starts = [
      ["planDraft", WAITS_QUEUE],
      ["reviewQuestion", WAITS_QUEUE],
      ["planLoop", WAITS_QUEUE],
      ["review", FLEET_QUEUE],
    ];
    for (const [type, taskQueue] of starts) {
      const run = untrusted.workflow.execute(type, { workflowId: type, taskQueue, args: [input] });
      await expect(run).rejects.toMatchObject({ cause: { message: "It has no input that can be trusted." } });
    }
    const labels = { memo: { about: "?" }, staticSummary: "?" };
    await untrusted.workflow.start("review", { workflowId: "idle", taskQueue: DRAFTS_QUEUE, ...labels });
    const { code, json } = await project.run(["status", "idle", "--format", "json"]);
    expect([code, json[0].about, project.model.requests]).toEqual([0, "", []]);
  });

  test("cannot pass a review under `onUnavailable: warn` by reporting an outage", async () => {
    const base = { ".review-gate.yaml": "onUnavailable: warn\n" };
    const project = await anInProcessProject({ base, reply: () => ({ hang: true }) });
    const { done } = project.startInProcess([...REVIEW, "--reviewer", "architect"]);
    await eventually(() => project.model.asked("architect").length > 0);
    const { workflowService } = untrustedClientOf(project);
    const { id: workflowId } = await eventually(async () => (await gatesOf(project))[0]);
    const run = await workflowService.describeWorkflowExecution({ namespace: "default", execution: { workflowId } });
    const [{ activityId }] = run.pendingActivities;
    const details = { payloads: [{}, "ModelUnavailable"].map(plainPayload) };
    const failure = { applicationFailureInfo: { type: "ModelUnavailable", nonRetryable: true, details } };
    await workflowService.respondActivityTaskFailedById({ namespace: "default", workflowId, activityId, failure });
    const { code, json } = await done;
    expect([code, json.gaps.map(({ cause }) => cause)]).toEqual([2, ["error"]]);
  });

  test("cannot pass a plan by posing as its worker", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    const { id, plan_hash } = await escalate(project);
    const { release } = await openCluster({ home: project.home, env: project.env, say() {} });
    onTestFinished(release);
    const untrusted = untrustedClientOf(project);
    await signalWith(untrusted, id, "wake");
    const namespace = "default";
    const { taskToken } = await untrusted.withDeadline(Date.now() + 60_000, () =>
      untrusted.workflowService.pollWorkflowTaskQueue({
        namespace,
        taskQueue: { name: WAITS_QUEUE },
      }),
    );
    const passed = { id, state: "overridden", version: Number.MAX_SAFE_INTEGER, latest: { text: plan_hash } };
    const result = {
      payloads: [{ metadata: { encoding: Buffer.from("json/plain") }, data: Buffer.from(JSON.stringify(passed)) }],
    };
    const COMPLETE_WORKFLOW = 4;
    const commands = [{ commandType: COMPLETE_WORKFLOW, completeWorkflowExecutionCommandAttributes: { result } }];
    await untrusted.workflowService.respondWorkflowTaskCompleted({ namespace, taskToken, commands });
    expect(await untrusted.workflow.getHandle(id).result()).toEqual(passed);
    const { code, json } = await project.run(PLAN);
    expect([code, json.state]).toEqual([1, "cancelled"]);
  });
});

describe("the payload key", () => {
  test("is reported if it is damaged, and is not replaced", async () => {
    const state = stateFolder();
    await state.open();
    await state.stopped();
    const file = join(state.folder, "payload-key");
    writeFileSync(file, "cut");
    await expect(state.open()).rejects.toThrow(/payload-key is damaged\. Restore it/);
    expect(readFileSync(file, "utf8")).toBe("cut");
  });
});

describe("serve", () => {
  test("says what it opens and to whom, and there Temporal's own client reads and answers", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    const { seen, address, uiUrl } = await serve(project);
    for (const words of [address, uiUrl, "open to every user of this machine"]) expect(seen.stderr).toContain(words);
    const handle = clientOf({ connection: { address } }).workflow.getHandle((await escalate(project)).id);
    expect(await handle.query("state")).toMatchObject({ latest: { blockers: [{ rule: "A1" }] } });
    await handle.signal("revise");
    await eventually(async () => (await handle.query("state"))?.draft?.text === DRAFT, "the draft");
  });

  test("is a cluster for a command with another state folder, and its own worker reads what that one wrote", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    const { address, child, done } = await serve(project);
    const owner = { env: { REVIEW_GATE_HOME: project.home, TEMPORAL_ADDRESS: "" } };
    Object.assign(project.env, { TEMPORAL_ADDRESS: address, REVIEW_GATE_HOME: join(project.root, "other") });
    for (const draft of [1, 2]) await submit(project, draft);
    const { code, json } = await submit(project, 3);
    expect([code, json.history.length]).toEqual([3, 3]);
    child.kill("SIGTERM");
    await done;
    const decided = await project.run(["decide", json.id, "override", "--reason", "Fine", "--format", "json"], owner);
    expect(decided.json).toMatchObject({ state: "overridden", iteration: 3 });
  });

  test("names a port that is taken", async () => {
    const taken = await occupy();
    const project = await anInProcessProject();
    const { code, stderr } = await project.start(["serve", "--port", taken.port, "--ui-port", await freePort()]).done;
    expect([code, stderr]).toEqual([2, expect.stringMatching(`^review-gate: Cannot use port ${taken.port}`)]);
  });
});

describe("a database from before payloads were sealed", () => {
  /** Commands that take the server for a cluster seal nothing, as release 0.1 did not. */
  async function withoutSeals(project, work: (client) => Promise<unknown>) {
    const cluster = await openCluster({ home: project.home, env: project.env, say() {} });
    project.env.TEMPORAL_ADDRESS = cluster.connection.address;
    await work(clientOf(cluster)).finally(cluster.release);
    delete project.env.TEMPORAL_ADDRESS;
    await serverStopped(project);
    for (const name of ["payload-key", "inherited.json"]) rmSync(join(project.home, "server", name));
  }

  test("keeps its question and the answers sent so far, and takes no more from an untrusted client", async () => {
    const project = await anInProcessProject({ reply: BLOCKED, ownServer: true });
    let id: string;
    await withoutSeals(project, async (client) => {
      id = (await project.review()).json.id;
      await project.run(["decide", id, "dismiss", "CR-001", "--reason", "Taken"]);
      await client.workflow.getHandle(id).signal("dismiss", "CR-002 Seen by no worker");
    });
    const { release } = await openCluster({ home: project.home, env: project.env, say() {} });
    onTestFinished(release);
    const untrusted = untrustedClientOf(project);
    await signalWith(untrusted, id, "override", ...(await signalsOf(untrusted, id))[1].input.payloads);
    await signalWith(untrusted, id, "cancel");
    const { json } = await project.run(["decide", id, "override", "--reason", "Ours", "--format", "json"]);
    expect(JSON.stringify(json)).toMatch(/Ours/);
    expect(JSON.stringify(json)).toMatch(/Taken.*Seen by no worker/);
  });

  test("keeps a schedule, and its last result", async () => {
    const project = await anInProcessProject({
      change: { "api/a.ts": bulky("a", "kept") },
      reply: findsDefects,
      ownServer: true,
    });
    const call = (args) => project.run([...args, "--format", "json"]);
    const origin = join(project.root, "origin.git");
    project.git("clone", "--quiet", "--bare", ".", origin);
    project.git("remote", "add", "origin", origin);
    let first: { id: string; summary: string };
    await withoutSeals(project, async () => {
      const worker = await untilSaid(project.start(["worker", "--allow-repo", "**"]), "RUNNING");
      await eventually(async () => (await call(["schedule", "create", "--cron", "0 0 29 2 *"])).code === 0);
      first = await runScheduleOnce(call);
      worker.child.kill("SIGTERM");
      await worker.done;
    });
    expect(first.summary).toContain("1 new");
    await serve(project);
    expect((await runScheduleOnce(call)).summary).toContain("0 new, 1 persisting");
  });
});
