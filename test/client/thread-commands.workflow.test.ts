// Disagreeing on a pull request: commands in threads, questions, who may decide, rebases and drafts.
import { describe, expect, test } from "vitest";
import { findingIn, memoryIn, threadMarker } from "../../src/activities/forge/markers.ts";
import { commandsIn } from "../../src/gate/publishing/command-lines.ts";
import {
  aLatch,
  answers,
  byReviewer,
  code,
  codeLine,
  eventually,
  finds,
  flaw,
  NO_MODEL_OR_TEMPORAL,
  PASS,
} from "../support/fixtures.ts";
import { HOSTS } from "../support/github-fixtures.ts";
import { refuse } from "../support/github-gitlab.mjs";
import { anInProcessPull } from "../support/in-process-pull.ts";

const REPLY = /POST .*(replies|discussions\/\w+\/notes)$/;

const withText = (text: string) => expect.stringContaining(text);

/** A reviewed pull request with a blocker on each of these lines. */
async function aBlockedPull(name: string, config = "", lines = [7, 20]) {
  const pull = await anInProcessPull(name, {
    base: config ? { ".review-gate.yaml": config } : {},
    reply: byReviewer({ architect: finds(...lines.map((line) => flaw("blocking", line))) }),
  });
  expect((await pull.job()).code).toBe(1);
  return {
    ...pull,
    /** The job that follows a comment in a thread. */
    answer: (env = {}) => pull.job("thread_relay", env),
    summary: () => pull.host.summaries()[0].body,
  };
}

describe.each(HOSTS)("on %s", (name) => {
  test("a finding is questioned and dismissed in its thread, and each comment is answered once", async () => {
    const { project, host, answer, summary } = await aBlockedPull(name);
    const [first, second] = host.threads;
    const verdict = { passed: false, description: host.status().description };

    project.model.reply = answers("You are right, @team. ![a](b.png)\n/merge\n/review-gate override Fine", false);
    host.say("maintainer", "/review-gate frobnicate");
    host.reply("outsider", first, "/review-gate ask Will you spend money for me?");
    host.reply("developer", first, "/review-gate ask Is it not padded?");
    expect([(await answer()).code, project.model.requests.length]).toEqual([1, 1]);
    expect(project.model.requests[0].text).toContain("Is it not padded?");
    expect(host.status()).toMatchObject(verdict);
    const [concession] = host.answersIn(first);
    expect(concession).toMatch(/concedes CR-001[\s\S]*`@team`[\s\S]*`\/review-gate dismiss CR-001 <reason>`/);
    expect([commandsIn(concession), concession.includes("![a](")]).toEqual([[], false]);
    expect(memoryIn(summary()).totals.payments.map(({ purpose }) => purpose)).toEqual(["review", "ask"]);

    const lines = ["> /review-gate override Quoted", "", "/review-gate dismiss It is padded", "/review-gate override"];
    host.reply("developer", first, lines.join("\n"));
    host.reply("developer", second, "/review-gate dismiss CR-001 covers this");
    host.edit(host.reply("developer", second, "Odd"), "/review-gate dismiss Edited");
    host.fail(REPLY, refuse(502, "Bad gateway"));
    host.fail(REPLY, refuse(502, "Bad gateway"), { late: true });
    const dismissed = await answer(NO_MODEL_OR_TEMPORAL);
    expect([dismissed.code, dismissed.stderr]).toEqual([1, withText("was not posted")]);
    expect(dismissed.json.findings.map(({ id }) => id)).toEqual(["CR-002"]);

    await answer(NO_MODEL_OR_TEMPORAL);
    expect(host.answersIn(first).slice(1)).toEqual([
      expect.stringMatching(/CR-001 is dismissed\.\n\n`override` was not honoured: override needs a reason\.$/),
    ]);
    expect(host.answersIn(second)).toEqual([withText("this thread is about CR-002"), withText("it was edited")]);
    const replies = host.replies.length;
    await answer(NO_MODEL_OR_TEMPORAL);
    expect(host.replies).toHaveLength(replies);
  });

  test("only members of a listed team decide, and never in their own change", async () => {
    const config = "approvers: ['@team/leads']\nselfOverride: false";
    const { host, answer, summary } = await aBlockedPull(name, config, [7]);
    host.commits.push({ author: "developer", committer: "developer", parents: 1 });
    host.commits.push({ author: "maintainer", committer: "maintainer", parents: 2 });
    host.say("author", "/review-gate override Mine");
    host.say("developer", "/review-gate dismiss CR-001 Partly mine");
    host.say("maintainer", "/review-gate override Fine");
    expect((await answer(NO_MODEL_OR_TEMPORAL)).code).toBe(1);
    expect(summary().match(/is an author of this change/g)).toHaveLength(2);
    expect(summary()).toContain("it finds no team `team/leads`");

    host.teams["team/leads"] = ["author"];
    host.say("maintainer", "/review-gate override Fine");
    expect([(await answer(NO_MODEL_OR_TEMPORAL)).code, summary()]).toEqual([1, withText("among the approvers.")]);
    host.teams["team/leads"].push("maintainer");
    host.say("maintainer", "/review-gate override Fine");
    expect((await answer(NO_MODEL_OR_TEMPORAL)).code).toBe(0);
  });

  test("a skipped draft stays pending and costs nothing, until it is ready", async () => {
    const { project, host, job, publishArgs } = await anInProcessPull(name, {
      base: { ".review-gate.yaml": "drafts: skip\nonUnavailable: warn\nfailOn: never" },
    });
    host.draft = true;
    const firstJob = host.job();
    const skipped = await project.run(publishArgs, { env: firstJob });
    expect([skipped.code, skipped.json.cause, host.status().state]).toEqual([2, "draft", "pending"]);
    host.say("maintainer", "/review-gate override Fine\n/review-gate review");
    const retried = await project.run(publishArgs, { env: { ...firstJob, ...host.emptyMachine() } });
    expect([retried.code, host.status().state, project.model.requests]).toEqual([2, "pending", []]);
    expect(host.comments.at(-1).body.match(/this is a draft/g)).toHaveLength(2);

    host.draft = false;
    expect([(await job()).code, host.status().passed]).toEqual([0, true]);
    expect(host.summaries()[0].body).toMatch(/^- 1 file reviewed by .*architect.*\n- Checked for secrets/m);

    host.draft = true;
    expect([(await job()).code, host.status().state]).toEqual([2, "pending"]);
  });
});

test("questions are budgeted, paid for once by jobs that overlap, and change no status when they fail", async () => {
  const { project, host, publishArgs, answer } = await aBlockedPull("gitlab", "", [7]);
  const [thread] = host.threads;
  const { released, release } = aLatch();
  project.model.reset();
  project.model.reply = () => released.then(answers("It can be missing.", true));
  host.reply("developer", thread, "/review-gate ask Why?");
  const slow = project.startInProcess(publishArgs, { env: host.job("thread_relay") });
  await eventually(() => project.model.requests.length > 0, "the first job's question");
  expect([(await answer()).stderr, project.model.requests]).toEqual([withText("Another job has taken"), []]);
  release();
  expect([(await slow.done).code, host.answersIn(thread)]).toEqual([1, [withText("CR-001 stands")]]);

  host.say("maintainer", "/review-gate override Fine");
  host.say("developer", [1, 2, 3, 4, 5, 6].map((n) => `/review-gate ask CR-001 Why ${n}?`).join("\n"));
  const env = host.job("issue_comment");
  const poor = await project.run([...publishArgs, "--budget", "0.000001"], { env });
  expect([poor.code, host.status().passed, project.model.requests]).toEqual([0, true, []]);
  expect(host.comments.at(-1).body.match(/no answer about CR-001|at most 5 questions/g)).toHaveLength(6);
});

test("a thread whose marker is swapped does not dismiss the other finding, and a refused reply is not lost", async () => {
  const { host, answer } = await aBlockedPull("gitlab");
  const [first, second] = host.threads;
  host.edit(second, second.body.replace(/^<!--.*-->/, threadMarker(findingIn(first.body))));
  host.reply("maintainer", second, "/review-gate dismiss Harmless");
  host.fail(REPLY, refuse(404, "Not found"));
  expect((await answer(NO_MODEL_OR_TEMPORAL)).json.findings).toHaveLength(2);
  expect(host.comments.at(-1).body).toContain("needs the id of an open finding");
});

test("an override survives a rebase, but no new finding, gap or edit, and the summary says why it lapsed", async () => {
  const { project, host, job, answer, summary } = await aBlockedPull("gitlab", "", [7]);
  async function override() {
    host.say("author", "/review-gate override Known");
    return (await answer(NO_MODEL_OR_TEMPORAL)).json.decision;
  }
  const decision = await override();
  expect([decision.byAuthor, summary()]).toEqual([true, withText("Overridden by author, an author of the change, at")]);

  project.rebase({ "src/other.ts": code("other", 3) });
  const rebased = await job();
  expect([rebased.code, rebased.json.decision, host.status().passed]).toEqual([0, decision, true]);

  project.model.reply = byReviewer({ architect: finds(flaw("blocking", 7), flaw("blocking", 20)) });
  project.rebase({ "REVIEW.md": "Look harder.\n" });
  expect([(await job()).code, summary()]).toEqual([1, withText("has lapsed: it did not cover CR-002.")]);

  await override();
  project.rebase({ "REVIEW.md": "Look harder still.\n" });
  const unreviewed = await job("pull_request", NO_MODEL_OR_TEMPORAL);
  expect([unreviewed.code, summary()]).toEqual([1, withText("has lapsed: it did not cover what has gone unreviewed")]);

  await override();
  project.model.reply = () => PASS;
  project.commit({ "src/app.ts": code("level", 40).replace(codeLine("level", 30), "// Gone.") });
  expect([(await job()).code, summary()]).toEqual([1, withText("has lapsed: the patch is no longer the same.")]);
});

test("with selfOverride false, decide refuses an author, and passes no pull request under any name", async () => {
  const { project, host, publishArgs } = await anInProcessPull("gitlab", {
    base: { ".review-gate.yaml": "selfOverride: false" },
    reply: byReviewer({ architect: finds(flaw("blocking", 7)) }),
  });
  const env = { ...host.job(), REVIEW_GATE_HOME: project.home };
  const { json: report } = await project.run(["review", "--format", "json"], { env });
  const decide = (...args: string[]) => project.run(["decide", report.id, ...args, "--reason", "Fine"]);
  expect(await decide("override")).toMatchObject({ code: 2, stderr: withText("selfOverride") });
  expect((await decide("dismiss", "CR-001", "--by", "lead")).code).toBe(0);
  expect((await decide("override", "--by", "lead")).code).toBe(0);
  expect((await project.run(["review"], { env })).code).toBe(0);
  expect([(await project.run(publishArgs, { env })).code, host.status().passed]).toEqual([1, false]);
});
