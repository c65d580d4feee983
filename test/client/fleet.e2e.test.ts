import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { startInProcess } from "../support/command-in-process.ts";
import { byReviewer, code, eventually, finds, flaw, PASS } from "../support/fixtures.ts";
import { freePort, payloadsIn, serveOrigin } from "../support/fleet.mjs";
import { fleets } from "../support/fleet-fixture.ts";
import { bulky, filesIn } from "../support/fleet-trees.mjs";

const aFleet = fleets();

const ONLY_ARCHITECT = ["--reviewer", "architect"];

const reviewAndAudit = async (fleet) => [await fleet.review(), await fleet.call(["audit", "--remote"])];

/** Makes the model keep each request waiting until the test answers it. */
function pauseModel(model) {
  const paused: { request; answer: () => void }[] = [];
  model.reply = (request) => new Promise((resolve) => paused.push({ request, answer: () => resolve(PASS) }));
  const answerAll = () => {
    model.reply = () => PASS;
    for (const { answer } of paused.splice(0)) answer();
  };
  return { paused, answerAll };
}

// These tests mostly wait for time-outs, so they run concurrently.
describe.concurrent("when workers come and go", { timeout: 240_000 }, () => {
  test("with none, the caller is told, and the workflow is ended", async (context) => {
    const fleet = await aFleet(context);
    const results = await Promise.all([fleet.review(), fleet.call(["audit", "--remote"])]);
    for (const { code, json } of results) {
      expect([code, json.outcome, json.cause]).toEqual([2, "incomplete", "no-worker"]);
      expect(json.reviewers.filter(({ status }) => status === "reviewed")).toEqual([]);
      expect(JSON.stringify(json.gaps)).toContain("review-gate worker");
    }
    await eventually(async () => (await fleet.runs('ExecutionStatus = "Terminated"')).length === 2);
  });

  test("another takes over from one that is killed, when its heartbeat is missed", async (context) => {
    const fleet = await aFleet(context, { reply: () => ({ hang: true }) });
    const first = await fleet.worker();
    const review = fleet.review(...ONLY_ARCHITECT);
    await eventually(() => first.asked().length > 0);
    const second = await fleet.worker();
    fleet.model.reply = () => finds(flaw("blocking", 3));
    await first.stop("SIGKILL");

    expect((await review).json).toMatchObject({ outcome: "blocked", gaps: [] });
    expect(second.asked()).toHaveLength(1);
    const [{ events }] = await fleet.runs('WorkflowType = "review"');
    const retried = events.flatMap((each) => each.activityTaskStartedEventAttributes?.lastFailure ?? []);
    expect(retried.map(({ message }) => message)).toEqual(["activity Heartbeat timeout"]);
    // The takeover is promised within 30 s, of which three go to moving the workflow off the dead worker's sticky queue.
    for (const { heartbeatTimeout } of events.flatMap((each) => each.activityTaskScheduledEventAttributes ?? []))
      expect(Number(heartbeatTimeout.seconds) + 3).toBeLessThan(30);
  });

  test("on SIGTERM one finishes what it can, hands over the rest and exits 0", async (context) => {
    const fleet = await aFleet(context, { depth: "thorough" });
    const { paused, answerAll } = pauseModel(fleet.model);
    const metricsPort = await freePort();
    const first = await fleet.worker({ flags: ["--grace", "8s", "--metrics-port", `${metricsPort}`] });
    const review = fleet.review(...ONLY_ARCHITECT, "--reviewer", "test-reviewer");
    await eventually(() => paused.length === 2);
    const metrics = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
    expect(metrics).toMatch(/^temporal_worker_task_slots_used{.*"review-gate".*"ActivityWorker".*} 2$/m);

    const second = await fleet.worker();
    const stopped = first.stop();
    await eventually(async () => (await first.health("/readyz")) === 503);
    expect([await first.health("/healthz"), await first.health("/")]).toEqual([200, 404]);
    const unfinished = paused.pop().request;
    answerAll();

    const { code, stdout, stderr } = await stopped;
    expect((await review).json.outcome).toBe("passed");
    expect(second.asked().map(({ reviewer }) => reviewer)).toEqual([unfinished.reviewer]);
    const [{ events }] = await fleet.runs('WorkflowType = "review"');
    expect(JSON.stringify(events)).not.toContain("Heartbeat timeout");
    expect([code, stdout]).toEqual([0, ""]);
    const log = stderr
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(log).toContainEqual(expect.objectContaining({ taskQueue: "review-gate", state: "STOPPED" }));
  });

  test("--concurrency limits two workers together, also while the second joins", async (context) => {
    const files = Object.fromEntries(["a", "b", "c", "d"].map((name) => [`src/${name}.ts`, bulky(name)]));
    const fleet = await aFleet(context, { change: files, depth: "thorough" });
    const { paused, answerAll } = pauseModel(fleet.model);
    const flags = ["--concurrency", "4"];
    const first = await fleet.worker({ flags });
    const review = fleet.review("--budget", "100");
    await eventually(() => paused.length === 4);
    const second = await fleet.worker({ flags });
    // By now the second worker would have taken its share, had it not waited for the first to give that up.
    await sleep(5000);
    expect(paused).toHaveLength(4);

    const isFromSecond = ({ request }) => second.asked().includes(request);
    while (paused.filter(isFromSecond).length < 2) {
      const index = paused.findIndex((each) => !isFromSecond(each));
      const [fromFirst] = paused.splice(index, 1);
      fromFirst.answer();
      await eventually(() => paused.length >= 4);
      expect(paused).toHaveLength(4);
    }
    await sleep(1500);
    expect(paused).toHaveLength(4);
    answerAll();
    expect((await review).json.outcome).toBe("passed");
    expect(first.asked().length).toBeGreaterThan(0);
  });
});

test("a worker whose port is taken says which option to change", async (context) => {
  const fleet = await aFleet(context);
  const taken = new URL(fleet.model.url).port;
  for (const option of ["--health-port", "--metrics-port"]) {
    const worker = fleet.start(["worker", "--allow-repo", fleet.url, option, taken], { env: fleet.cluster });
    const { code, stderr } = await worker.done;
    expect([code, stderr]).toEqual([2, expect.stringContaining(option)]);
  }
});

test("work that is not pushed is refused before anything is sent", async (context) => {
  const fleet = await aFleet(context);
  fleet.write({ "src/more.ts": code("more", 3) });
  const uncommitted = await fleet.call(["review", "--remote"]);
  fleet.commit();
  const unpushed = await reviewAndAudit(fleet);
  expect([uncommitted.code, uncommitted.stderr]).toEqual([2, expect.stringContaining("uncommitted")]);
  for (const { code, stderr } of unpushed) expect([code, stderr]).toEqual([2, expect.stringContaining("Push it")]);
  expect(await fleet.runs()).toEqual([]);
});

test("git credentials stay out of history and logs, and a URL that is not allowed is refused", async (context) => {
  const fleet = await aFleet(context);
  const password = "horse-battery-staple";
  const origin = await serveOrigin(fleet, password);
  context.onTestFinished(origin.close);
  const withPassword = origin.url.replace("//", `//tester:${password}@`);
  const askpass = join(fleet.root, "askpass");
  writeFileSync(askpass, `#!/bin/sh\necho ${password}\n`, { mode: 0o755 });
  const worker = await fleet.worker({ allow: origin.url.replace("meter.git", "*"), env: { GIT_ASKPASS: askpass } });

  const refused = await reviewAndAudit(fleet);
  for (const { code, stdout } of refused) expect([code, stdout]).toEqual([2, expect.stringContaining("--allow-repo")]);
  fleet.git("remote", "set-url", "origin", withPassword);
  const [review, audit] = await reviewAndAudit(fleet);
  expect([review.code, audit.code]).toEqual([0, 0]);

  const runs = await fleet.runs();
  const history = `${JSON.stringify(runs)}${payloadsIn(runs.map(({ events }) => events)).join()}`;
  const { stderr: log } = await worker.stop();
  expect(history).toContain(origin.url);
  for (const text of [history, log, review.stdout, review.stderr, audit.stdout]) {
    for (const secret of [password, "key-of-worker"]) expect(text).not.toContain(secret);
  }
  expect(history).not.toContain("samples[17]");
  for (const line of log.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("level");
});

test("--gated, a fix pass on a worker that never saw the first, and another policy", async (context) => {
  const fleet = await aFleet(context, { reply: byReviewer({ architect: finds(flaw("blocking", 3)) }) });
  const first = await fleet.worker();
  const gated = (await fleet.review("--gated")).json;
  expect(gated.outcome).toBe("blocked");
  expect(gated.reviewers.map(({ status }) => status)).toContain("deferred");
  await first.stop();

  const second = await fleet.worker();
  const settled = { submit: { verdict: "pass", prior: [{ id: "CR-001", status: "resolved" }] } };
  fleet.model.reply = byReviewer({ architect: settled });
  fleet.commit({ "src/app.ts": code("level", 40).replace("samples[3]", "samples[3] ?? 0") });
  fleet.push();
  const fixed = (await fleet.review()).json;
  expect(fixed).toMatchObject({ outcome: "passed", pass: "fix", findings: [{ id: "CR-001", status: "resolved" }] });
  const { text } = second.asked().findLast(({ reviewer }) => reviewer === "architect");
  expect(text).toContain("since your last review");
  expect(text).not.toContain("level30");

  fleet.model.reply = () => PASS;
  expect((await fleet.review("--policy", "team")).json).toMatchObject({ policy: "team", outcome: "passed" });
});

test.for([
  ["an audit", ["audit", "--remote", "--head", "main"]],
  ["a large review", ["review", "--remote", "--base", "main~", "--head", "main", "--budget", "100"]],
])("a small review does not wait behind %s", async ([, large], context) => {
  const fleet = await aFleet(context, { change: null, depth: "thorough" });
  fleet.git("switch", "--quiet", "main");
  fleet.commit(Object.fromEntries(["a", "b", "c", "d"].map((name) => [`lib/${name}.ts`, bulky(name)])));
  fleet.push();
  fleet.git("switch", "--quiet", "--force-create", "topic");
  fleet.commit({ "src/app.ts": code("level", 40) });
  fleet.push();
  const { paused, answerAll } = pauseModel(fleet.model);
  await fleet.workerInProcess({ concurrency: 1 });
  const pending = async () => {
    let count = 0;
    for await (const { workflowId } of fleet.client.workflow.list({ query: 'ExecutionStatus = "Running"' })) {
      const { raw } = await fleet.client.workflow.getHandle(workflowId).describe();
      count += raw.pendingActivities.length;
    }
    return count;
  };

  const big = startInProcess([...large, "--format", "json"], {
    cwd: fleet.dir,
    env: { ...fleet.env, ...fleet.keyless },
  }).done;
  await eventually(async () => paused.length === 1 && (await pending()) >= 6);
  const backlog = await pending();
  const small = fleet.review(...ONLY_ARCHITECT);
  await eventually(async () => (await pending()) > backlog);
  // The small one needs the slot twice: to read its change, and to ask. In the order of arrival it would be last twice.
  let passed = 0;
  for (; !filesIn(paused[0].request).includes("src/app.ts"); passed++) {
    paused.shift().answer();
    await eventually(() => paused.length === 1);
    await sleep(500);
  }
  expect(passed).toBeLessThanOrEqual(4);
  paused.shift().answer();
  expect((await small).json.outcome).toBe("passed");
  answerAll();
  expect((await big).json.outcome).toBe("passed");
});
