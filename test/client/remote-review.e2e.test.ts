// A review on a fleet does not need its caller.
import { describe, expect, test } from "vitest";
import { remoteIdentity } from "../../src/activities/git/repository.ts";
import { ledgerOf } from "../../src/activities/state/ledger.ts";
import { FLEET_QUEUE } from "../../src/workflows/messages.ts";
import { byReviewer, code, codeLine, eventually, finds, flaw, PASS } from "../support/fixtures.ts";
import { payloadsIn, serveOrigin } from "../support/fleet.mjs";
import { fleets } from "../support/fleet-fixture.ts";
import { startGitHub } from "../support/github.mjs";
import { refuse, TOKEN } from "../support/github-gitlab.mjs";

const aFleet = fleets();

const BLOCKS = byReviewer({ architect: finds(flaw("blocking", 7)) });
const PUBLISH = ["review", "--remote", "--publish", "github"];
const REVIEW = ["review", "--remote", "--base", "main"];

/** A fleet whose project is a pull request on a stand-in for GitHub. */
async function aFleetWithHost(context) {
  const fleet = await aFleet(context, { reply: BLOCKS });
  const [host, origin] = await Promise.all([startGitHub(fleet), serveOrigin(fleet)]);
  context.onTestFinished(host.close);
  context.onTestFinished(origin.close);
  fleet.git("remote", "set-url", "origin", origin.url);
  fleet.git("remote", "set-url", "--push", "origin", fleet.url);
  const { GITHUB_TOKEN, GITHUB_API_URL } = host.job();
  return {
    ...fleet,
    host,
    url: origin.url,
    withoutToken: { allow: origin.url },
    withToken: { allow: origin.url, env: { GITHUB_TOKEN, GITHUB_API_URL } },
  };
}

/** Starts a caller, and sends it a signal while the model has its first request. The model then goes on. */
async function stopCaller(fleet, args: string[], signal: string, env = {}) {
  const { reply } = fleet.model;
  let isStopped = false;
  fleet.model.reply = (request) => eventually(() => isStopped && reply(request));
  const caller = fleet.start(args, { env: { ...fleet.cluster, ...env } });
  await eventually(() => fleet.model.requests.length > 0, "the model's first request");
  caller.child.kill(signal);
  await caller.done;
  isStopped = true;
}

const reviewsEnded = (fleet, status: string) =>
  eventually(async () => {
    const runs = await fleet.runs(`WorkflowType = "review" AND ExecutionStatus = "${status}"`);
    return runs.length > 0 && runs;
  }, `a review that is ${status}`);

describe("a pull request", () => {
  test("is recorded, published and asked about after its caller is killed", async (context) => {
    const fleet = await aFleetWithHost(context);
    const { host } = fleet;
    const worker = await fleet.worker(fleet.withToken);
    host.fail(/POST .*statuses/, refuse(502, "Bad gateway"));
    await stopCaller(fleet, PUBLISH, "SIGKILL", host.job());
    const [{ events }] = await reviewsEnded(fleet, "Completed");

    const ledger = ledgerOf(`${fleet.root}/${worker.name}`, remoteIdentity(fleet.url));
    const report = await ledger.latest("review", { track: "#7" });
    expect(report).toMatchObject({ outcome: "blocked", files: [{ path: "src/app.ts" }], findings: [{ line: 7 }] });
    expect(host.status()).toMatchObject({ passed: false, description: "REJECT, blocked. 1 blocking finding." });
    expect([host.summaries().length, host.threads.length]).toEqual([1, 1]);
    const question = await fleet.client.workflow.getHandle(report.id).describe();
    expect(question.status.name).toBe("RUNNING");
    const history = payloadsIn(events).join();
    expect(history).not.toContain(TOKEN);
    expect(history).not.toContain("samples[8]");

    // The next job, on an empty machine and with no fleet, goes on from what the pull request remembers.
    await worker.stop();
    fleet.model.reset();
    host.say("maintainer", "/review-gate override The caller checks it");
    const overridden = await fleet.call(PUBLISH, host.job("issue_comment"));
    expect([overridden.code, overridden.json.decision.by, fleet.model.requests]).toEqual([0, "maintainer", []]);
    expect(host.status().passed).toBe(true);
  });

  test("is published by its caller when no worker has a token, and can be asked about with no key", async (context) => {
    const fleet = await aFleetWithHost(context);
    await fleet.workerInProcess(fleet.withoutToken);
    const job = fleet.host.job();
    const { code: exit, json } = await fleet.call(PUBLISH, job);
    expect([exit, json.findings[0].excerpt.startLine]).toEqual([1, 5]);
    expect([fleet.host.status().passed, fleet.host.summaries().length]).toEqual([false, 1]);

    fleet.model.reply = () => ({ submit: { answer: "From the fleet.", stands: true } });
    const asked = await fleet.call(["ask", "CR-001", "Why?", "--report", json.id, "--remote"], job);
    expect(asked.json).toMatchObject({ answer: "From the fleet.", usage: { requests: 1 } });
    expect(fleet.model.requests.at(-1).text).toContain(codeLine("level", 7));
  });

  test("is published by its caller when the workers' token is another account's", async (context) => {
    const fleet = await aFleetWithHost(context);
    const { host } = fleet;
    await fleet.workerInProcess(fleet.withToken);
    // The job asks whose token it has first, and the worker second.
    host.fail(/graphql/, { body: { data: { viewer: { databaseId: 99 } } } }, { skip: 2 });
    const { code: exit } = await fleet.call(PUBLISH, host.job());
    expect([exit, host.status().passed, host.summaries().length]).toEqual([1, false, 1]);
    const [{ events }] = await reviewsEnded(fleet, "Completed");
    expect(JSON.stringify(events)).toContain("belongs to another account");
  });

  test("has the review of an older head ended by a newer one", async (context) => {
    const fleet = await aFleetWithHost(context);
    await fleet.workerInProcess(fleet.withToken);
    fleet.model.reply = () => ({ hang: true });
    await stopCaller(fleet, PUBLISH, "SIGKILL", fleet.host.job());
    await reviewsEnded(fleet, "Running");
    fleet.model.reply = BLOCKS;
    fleet.commit({ "src/more.ts": code("more", 2) });
    fleet.push();
    expect((await fleet.call(PUBLISH, fleet.host.job())).code).toBe(1);
    expect(await reviewsEnded(fleet, "Terminated")).toHaveLength(1);
  });

  test("can be reviewed by any Temporal client that knows its URL and number, and so can a branch", async (context) => {
    const fleet = await aFleetWithHost(context);
    await fleet.workerInProcess(fleet.withToken);
    const { url, host } = fleet;
    const start = (change) =>
      fleet.client.workflow.execute("review", {
        taskQueue: FLEET_QUEUE,
        workflowId: crypto.randomUUID(),
        args: [{ change }],
      });

    const published = await start({ url, host: "github", pullRequest: 7 });
    expect([published.publication.failure, host.status().passed, host.threads.length]).toEqual([null, false, 1]);
    const { recorded } = await start({ url, base: "main", head: "topic" });
    expect(recorded.portable.report).toMatchObject({ outcome: "blocked", scope: "topic against main" });

    const whyRefused = (change) => start(change).catch((error) => error.cause.cause.message);
    expect(await whyRefused({ url: `${url}x`, base: "main", head: "topic" })).toContain("--allow-repo");
    expect(await whyRefused({ url, base: "main", head: "absent" })).toContain("has no branch absent");
    expect(await whyRefused({ url, branch: "topic" })).toContain("Name the change as");
  });
});

describe("a branch", () => {
  test("gets the result of a review whose caller was terminated, and keeps its blocker", async (context) => {
    const fleet = await aFleet(context, { reply: BLOCKS });
    await fleet.workerInProcess();
    await stopCaller(fleet, REVIEW, "SIGTERM");
    await reviewsEnded(fleet, "Completed");
    expect((await fleet.run(["show"])).stderr, "without the cluster").toContain("has no report");
    expect((await fleet.call(["show"])).json).toMatchObject({ outcome: "blocked", findings: [{ id: "CR-001" }] });

    fleet.model.reply = () => PASS;
    fleet.commit({ "src/more.ts": code("more", 2) });
    fleet.push();
    const { json } = await fleet.review();
    expect(json).toMatchObject({ outcome: "blocked", pass: "fix", findings: [{ id: "CR-001", status: "open" }] });
  });

  test("keeps the blocker and the question of a wider review that was run here", async (context) => {
    const inNewFile = flaw("blocking", 2, { file: "src/new.ts", quote: codeLine("fresh", 2) });
    const fleet = await aFleet(context, { reply: byReviewer({ architect: finds(inNewFile) }) });
    await fleet.workerInProcess();
    fleet.write({ "src/new.ts": code("fresh", 5) });
    const wider = (await fleet.run(["review", "--format", "json"], { env: fleet.cluster })).json;
    fleet.model.reply = () => PASS;
    const { json } = await fleet.review();
    expect(json.notices.join()).toMatch(/Still open in the rest of the branch.*CR-001/);
    expect((await fleet.call(["status"])).json.map(({ id }) => id)).toEqual([wider.id]);
  });

  test("has its review ended by Ctrl-C", async (context) => {
    const fleet = await aFleet(context, { reply: BLOCKS });
    await fleet.workerInProcess();
    await stopCaller(fleet, REVIEW, "SIGINT");
    expect(await reviewsEnded(fleet, "Terminated")).toHaveLength(1);
    expect((await fleet.call(["show"])).stderr).toContain("has no report");
  });
});
