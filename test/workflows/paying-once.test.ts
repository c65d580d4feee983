import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { aLatch, byReviewer, code, eventually, finds, flaw, PASS, REVIEW } from "../support/fixtures.ts";
import { aGate, resolving } from "../support/in-process.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { leaseServerOf } from "../support/servers.ts";

const ALONE = { reviewer: ["architect"] };
const RATE_LIMIT = { status: 429, error: { type: "rate_limit_error" }, headers: { "retry-after-ms": "20" } };

const readsUntil =
  (turns, last) =>
  ({ turn }) =>
    turn < turns ? { tools: [["read_file", { path: "src/app.ts", start_line: turn + 1 }]] } : last;

describe("what counts as an outage", () => {
  test.each([
    ["an invalid request", { ...PASS, streamError: "invalid_request_error" }, "request-refused", 1],
    [
      "an answer that is not JSON",
      { ...PASS, brokenJson: true, stopReason: "schema_enforcement_failed" },
      "malformed",
      2,
    ],
  ])("onUnavailable: warn does not let %s through", async (_, reply, cause, requests) => {
    const project = await anInProcessProject({
      base: { ".review-gate.yaml": "onUnavailable: warn\n" },
      reply: () => reply,
    });
    const { code: exit, json } = await project.review();
    expect([exit, json.cause, project.model.requests.length]).toEqual([2, cause, requests]);
  });
});

test.each([
  ["a timeout", { hang: true }],
  ["a refusal", { ...PASS, stopReason: "refusal" }],
])("%s keeps the turns before it", async (_, last) => {
  const gate = await aGate({ base: { ".review-gate.yaml": "fallbackModel: false\n" }, reply: readsUntil(3, last) });
  const reached = () => gate.model.requests.some(({ turn }) => turn === 3);
  for (let timeout = 1000; !reached(); timeout *= 2) {
    expect((await gate.review({ ...ALONE, timeout })).outcome).toBe("incomplete");
  }
  gate.model.reply = readsUntil(3, PASS);
  expect((await gate.review(ALONE)).outcome).toBe("passed");
  expect(gate.model.requests.map(({ turn }) => turn)).toEqual([3]);
});

test.each(["standard", "thorough"])("two commands on one change pay once at %s depth", async (depth) => {
  const { released, release } = aLatch();
  const project = await anInProcessProject({ depth, reply: () => released.then(() => PASS) });
  const commands = [1, 2].map(() => project.start(["review", "--base", "main"]));
  await eventually(() => commands.every(({ seen }) => seen.stderr.includes("reading")), "both to start");
  await sleep(500);
  release();
  expect((await Promise.all(commands.map(({ done }) => done))).map((each) => each.code)).toEqual([0, 0]);
  expect(project.model.asked("architect")).toHaveLength(1);
});

test("a review whose workflow is terminated reports what it had spent", async () => {
  const project = await anInProcessProject({ reply: readsUntil(2, { hang: true }) });
  const review = project.startInProcess(REVIEW).done;
  await eventually(() => project.model.requests.length === 3, "the third turn");
  const { id } = await eventually(async () => (await project.run(["status", "--format", "json"])).json[0]);
  const { client } = await leaseServerOf(project);
  await client.workflow.getHandle(id).terminate("Stopped by hand.");
  const { outcome, usage } = (await review).json;
  expect([outcome, usage.requests, usage.costUsd > 0]).toEqual(["incomplete", 2, true]);
});

test("attempts are counted for each turn, so a rate limit does not end a review that is getting somewhere", async () => {
  const refusals = new Map();
  const gate = await aGate({
    reply(request) {
      refusals.set(request.turn, (refusals.get(request.turn) ?? 0) + 1);
      return refusals.get(request.turn) <= 2 ? RATE_LIMIT : readsUntil(5, PASS)(request);
    },
  });
  expect(await gate.review(ALONE)).toMatchObject({ outcome: "passed", usage: { requests: 6 } });
});

test("under a limit of one request at a time, all six reviewers get their turn", async () => {
  let busy = false;
  const gate = await aGate({
    depth: "thorough",
    async reply(request) {
      if (busy) return RATE_LIMIT;
      busy = true;
      await sleep(100);
      busy = false;
      return readsUntil(2, PASS)(request);
    },
  });
  expect((await gate.review()).outcome).toBe("passed");
});

test("a rate limit that never lifts ends the review", async () => {
  const gate = await aGate({ reply: () => RATE_LIMIT });
  expect([(await gate.review()).cause, gate.model.requests.length]).toEqual(["provider-unavailable", 6]);
});

describe("a rebase, on a machine with no memo", () => {
  const calls = [
    ["read_file", { path: "lib/used.ts" }],
    ["read_file", { path: "src/app.ts" }],
    ["search", { text: "level9" }],
  ];
  const reading = (last) => (request) => (request.turn === 0 ? { tools: calls } : last);

  /** The first review has a blocker. Each later one knows of the one before only by its report. */
  async function aPullRequest() {
    const project = await anInProcessProject({
      base: { "lib/used.ts": "export const limit = 1;\n" },
      change: { "src/app.ts": code("level", 1000) },
      reply: reading(finds(flaw("blocking", 9))),
    });
    let jobs = 0;
    async function job() {
      project.model.reset();
      const prior = jobs > 0 ? ["--prior", "../prior.json"] : [];
      const env = { REVIEW_GATE_HOME: `${project.root}/job${jobs++}` };
      const { stdout, json } = await project.run([...REVIEW, ...prior], { env });
      project.write({ "../prior.json": stdout });
      return { ...json, readAgain: project.model.requests.some(({ text }) => text.includes("+500|")) };
    }
    await job();
    project.model.reply = () => PASS;
    return { ...project, job };
  }

  test("only puts the open finding to its reviewer, also after a push", async () => {
    const pull = await aPullRequest();
    pull.rebase({ "lib/other.ts": "export {};\n" });
    expect(await pull.job()).toMatchObject({ outcome: "blocked", readAgain: false, usage: { requests: 1 } });
    pull.commit({ "src/app.ts": `${code("level", 1000)}export const more = level9;\n` });
    await pull.job();
    pull.rebase({ "lib/other.ts": "export const other = 1;\n" });
    pull.model.reply = byReviewer({ architect: resolving });
    expect(await pull.job()).toMatchObject({ outcome: "passed", readAgain: false });
  });

  test.each([
    ["a file that was read", { "lib/used.ts": "export const limit = 2;\n" }],
    ["what a search finds", { "lib/caller.ts": "use(level9);\n" }],
    ["the rules", { "AGENTS.md": "Be strict.\n" }],
  ])("is read again when the base has changed %s", async (_, files) => {
    const pull = await aPullRequest();
    pull.rebase(files);
    expect(await pull.job()).toMatchObject({ outcome: "blocked", readAgain: true });
  });
});
