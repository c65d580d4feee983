// Who can change a pull request's verdict, and how jobs that overlap or fail leave it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { once } from "es-toolkit";
import { describe, expect, test } from "vitest";
import { memoryIn, sealedLink, summaryMarker } from "../../src/activities/forge/markers.ts";
import { aLatch, code, eventually, PASS, script } from "../support/fixtures.ts";
import { HOSTS } from "../support/github-fixtures.ts";
import { refuse } from "../support/github-gitlab.mjs";
import { anInProcessPull } from "../support/in-process-pull.ts";

const CONFLICT_LINES = [
  `${"<".repeat(7)} HEAD`,
  "const a = 1;",
  "=".repeat(7),
  "const a = 2;",
  `${">".repeat(7)} topic`,
];
const CONFLICT = `${code("level", 5)}${CONFLICT_LINES.join("\n")}\n`;

const NO_TEMPORAL = { TEMPORAL_CLI_PATH: "/nowhere/temporal" };

/** A check finds the blocker. Most jobs have no Temporal, so they are cheap and their reviews are incomplete. */
async function aBlockedPull(name: string, base = {}) {
  const pull = await anInProcessPull(name, { base, change: { "src/app.ts": CONFLICT } });
  const { project, host, publishArgs } = pull;
  const runJob = (event?: string) => pull.job(event, NO_TEMPORAL);
  const job = async (event?: string) => (await runJob(event)).json;

  /** The report of the job for a comment. The test fails if that job tries to start Temporal. */
  async function answerWithoutTemporal() {
    const program = script(join(project.root, "temporal"), 'touch "$0.started"; exit 1');
    const { json } = await pull.job("issue_comment", { TEMPORAL_CLI_PATH: program });
    expect(existsSync(`${program}.started`)).toBe(false);
    return json;
  }

  /** Starts a job that stays in its review until the returned function is called. That gives the job's result. */
  async function startSlowJob() {
    const { released, release } = aLatch();
    project.model.reply = () => released.then(() => PASS);
    const { done } = project.startInProcess(publishArgs, { env: host.job() });
    await eventually(() => project.model.requests.length > 0, "the slow job's review");
    return () => {
      release();
      return done;
    };
  }

  return {
    project,
    host,
    publishArgs,
    runJob,
    job,
    jobWithTemporal: pull.job,
    answer: () => job("issue_comment"),
    answerWithoutTemporal,
    startSlowJob,
    push: () => project.commit({ "src/more.ts": code("more", 2) }),
  };
}

const failureWith = (message: string | RegExp) => ({ code: 2, stderr: expect.stringMatching(message) });

/** A summary whose memory says that the review was overridden. */
const forgedOverride = (body: string) => {
  const memory = memoryIn(body);
  const decision = { choice: "override", by: "maintainer", reason: "Forged", at: "", channel: "github" } as const;
  return `${summaryMarker({ ...memory, decision })}\n\nPassed.`;
};

describe.each(HOSTS)("on %s", (name) => {
  test("an incomplete review is overridden without Temporal, and the override stays when its comment is deleted", async () => {
    const { host, job, answerWithoutTemporal } = await aBlockedPull(name);
    expect(await job()).toMatchObject({ outcome: "blocked", cause: "temporal" });
    host.say("maintainer", "/review-gate override Urgent");
    expect((await answerWithoutTemporal()).outcome).toBe("passed");
    host.comments.pop();
    const before = host.writes().length;
    expect((await job()).decision?.reason).toBe("Urgent");
    expect([host.status().passed, host.writes().length]).toEqual([true, before]);
  });

  test("a dismissal in an incomplete review asks nobody, and leaves its gaps as they were", async () => {
    const { host, job, answerWithoutTemporal } = await aBlockedPull(name);
    const first = await job();
    host.say("maintainer", "/review-gate dismiss CR-001 It is a fixture");
    expect(await answerWithoutTemporal()).toMatchObject({ outcome: "incomplete", id: first.id, gaps: first.gaps });
    expect([host.status().passed, host.threads[0].resolved]).toEqual([false, true]);
  });

  test("only an approver's own, unedited, later command counts", async () => {
    const { host, job, answer } = await aBlockedPull(name, {
      ".review-gate.yaml": 'approvers: ["@Maintainer", robot]',
    });
    host.say("maintainer", "/review-gate override In advance");
    await job();
    expect(host.summaries()[0].body).toContain("written before this report");
    for (const user of ["outsider", "robot", "gate", "developer"]) host.say(user, "/review-gate override Fine");
    host.say("maintainer", "> /review-gate override Fine\n\nShould we?");
    host.say("maintainer", "/review-gate override");
    host.say("maintainer", "/review-gate override head=0123456789ab Fine");
    host.edit(host.say("maintainer", "Looks odd"), "/review-gate override Fine");
    expect((await answer()).decision).toBeNull();
    for (const why of ["not among the approvers", "needs a reason", "about another head", "it was edited"])
      expect(host.summaries()[0].body).toContain(why);
    host.say("maintainer", "/review-gate override Now I have read it");
    expect((await answer()).decision?.reason).toBe("Now I have read it");
  });

  test.each(["before", "during"])("an override written %s the next head's review does not cover it", async (when) => {
    const { project, host, job, jobWithTemporal, answer, push } = await aBlockedPull(name);
    await job();
    push();
    const override = once(() => host.say("maintainer", "/review-gate override Fine"));
    if (when === "before") override();
    project.model.reply = () => {
      override();
      return PASS;
    };
    await jobWithTemporal();
    expect(host.comments.at(-1).user).toBe("maintainer");
    expect([(await answer()).outcome, host.status().passed]).toEqual(["blocked", false]);
  });

  test.each([
    ["another job that shares the account", (host, body) => host.say("gate", body)],
    ["an edit of the summary", (host, body) => host.edit(host.summaries()[0], body)],
    [
      "a writer who sets a status to seal it",
      (host, body) => {
        host.edit(host.summaries()[0], body);
        const url = sealedLink(`${host.url}/7`, body, memoryIn(body).report.id);
        host.statuses.push({ ...host.status(), id: host.id(), user: "developer", url });
      },
    ],
  ])("a marker forged by %s passes nothing", async (_, forge) => {
    const { host, job, answer } = await aBlockedPull(name);
    await job();
    forge(host, forgedOverride(host.summaries()[0].body));
    expect([(await answer()).outcome, host.status().passed]).toEqual(["blocked", false]);
  });

  test("a genuine summary that is put back later takes no override", async () => {
    const { project, host, job, answer, push } = await aBlockedPull(name);
    await job();
    const { body: old } = host.summaries()[0];
    const head = host.head();
    host.say("maintainer", "/review-gate override Fine");
    await answer();
    const { body: overridden } = host.summaries()[0];
    expect(overridden).not.toBe(old);
    push();
    await job();
    host.edit(host.summaries()[0], overridden);
    const report = await answer();
    expect([report.outcome, report.head === head]).toEqual(["blocked", false]);
    expect(report.notices.join()).toContain("deleted, edited or never finished");
    expect(project.model.requests).toEqual([]);
  });

  test("a pass against the author's own branch counts for nothing on the default one", async () => {
    const { project, host, job, answer } = await aBlockedPull(name, { ".review-gate.yaml": "approvers: [maintainer]" });
    project.git("switch", "--quiet", "--create", "lax", "main");
    project.commit({ ".review-gate.yaml": "approvers: [developer]" });
    host.target = "lax";
    await job();
    host.say("developer", "/review-gate dismiss CR-001 Mine");
    host.say("developer", "/review-gate override Mine");
    await answer();
    expect([host.status(), host.status(host.head(), "review-gate (unprotected)").passed]).toEqual([undefined, true]);
    host.target = "main";
    expect([(await answer()).outcome, host.status().passed]).toEqual(["blocked", false]);
  });

  test("a job for an older head writes nothing", async () => {
    const { project, host, publishArgs, startSlowJob, job, push } = await aBlockedPull(name);
    const lateEnv = host.job();
    const finishSlowJob = await startSlowJob();
    push();
    await job();
    const before = host.writes().length;
    expect(await finishSlowJob()).toMatchObject(failureWith("changed during the review"));
    expect(await project.run(publishArgs, { env: lateEnv })).toMatchObject(failureWith("has moved on"));
    expect(host.writes().length).toBe(before);
  });

  test("a slow job does not undo an override of the same head", async () => {
    const { host, startSlowJob, job, answer } = await aBlockedPull(name);
    await job();
    const finishSlowJob = await startSlowJob();
    host.say("maintainer", "/review-gate override Fine");
    await answer();
    expect(await finishSlowJob()).toMatchObject(failureWith("Another job published"));
    expect(host.status().passed).toBe(true);
  });

  test.each([
    ["threads", /POST .*(reviews|discussions)$/, "The status and the summary were published, but not every thread"],
    ["status", /POST .*statuses/, "The summary was published, but not the status"],
    ["summary", /POST .*(comments|notes)$/, "The result was not published"],
  ])("after a failure at the %s, a retry repeats nothing", async (_, pattern, message) => {
    const { host, runJob, job } = await aBlockedPull(name);
    host.fail(pattern, refuse(502, "Bad gateway"), { late: true });
    expect(await runJob()).toMatchObject(failureWith(new RegExp(`^review-gate: ${message}.* 502`, "m")));
    await job();
    expect([host.summaries().length, host.threads.length, host.status().passed]).toEqual([1, 1, false]);
  });

  test("a finding that the host refuses is explained in the summary", async () => {
    const { host, job } = await aBlockedPull(name);
    host.fail(/POST .*(reviews|discussions)$/, refuse(422, "Line could not be resolved"));
    await job();
    expect([host.threads, host.summaries()[0].body]).toEqual([[], expect.stringContaining("### CR-001")]);
  });

  test("an error before any review fails the status", async () => {
    const { host, runJob } = await aBlockedPull(name, { ".review-gate.yaml": "colour: red" });
    expect(await runJob()).toMatchObject(failureWith("unknown key"));
    expect(host.status()).toMatchObject({ passed: false, description: expect.stringContaining("colour") });
  });
});

test("a status that fails does not cost the summary that holds a dismissal", async () => {
  const { host, job, runJob, push } = await aBlockedPull("gitlab");
  await job();
  host.say("maintainer", "/review-gate dismiss CR-001 It is a fixture");
  await job();
  push();
  host.fail(/POST .*statuses/, refuse(502, "Bad gateway"));
  expect(await runJob()).toMatchObject(failureWith("The result was not published"));
  expect((await job()).dropped).toMatchObject([{ reason: expect.stringContaining("It is a fixture") }]);
});

test("an outsider's comment writes nothing and starts no review", async () => {
  const { host, job, answerWithoutTemporal } = await aBlockedPull("github");
  await job();
  const before = host.writes().length;
  host.say("outsider", "/review-gate review");
  await answerWithoutTemporal();
  expect(host.writes().length).toBe(before);
});

test("a token that may not resolve threads still publishes", async () => {
  const { project, host, job } = await aBlockedPull("github");
  await job();
  host.readsContents = true;
  project.commit({ "src/app.ts": code("level", 5) });
  expect((await job()).findings).toMatchObject([{ status: "resolved" }]);
  expect([host.threads[0].resolved, host.status().description]).toEqual([false, expect.stringMatching(/^Incomplete/)]);
});

test("a queued patch that differs from the reviewed one keeps no override", async () => {
  const { project, host, job, answer } = await aBlockedPull("github");
  await job();
  host.say("maintainer", "/review-gate override Fine");
  await answer();
  project.git("switch", "--quiet", "--create", "queue");
  expect((await job("merge_group")).outcome).toBe("passed");
  project.commit({ "src/app.ts": CONFLICT.replace("a = 1", "a =  1") });
  expect([(await job("merge_group")).outcome, host.status(host.tip("queue")).passed]).toEqual(["blocked", false]);
});
