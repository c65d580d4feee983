import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { byReviewer, code, codeLine, finds, flaw, NO_MODEL_OR_TEMPORAL, PASS } from "../support/fixtures.ts";
import { HOSTS } from "../support/github-fixtures.ts";
import { refuse } from "../support/github-gitlab.mjs";
import { anInProcessProject } from "../support/in-process-project.ts";
import { anInProcessPull } from "../support/in-process-pull.ts";

const settles = (id, status, ...findings) => ({ submit: { verdict: "pass", prior: [{ id, status }], findings } });
const statuses = ({ findings }) => findings.map(({ id, status }) => `${id} ${status}`);

describe.each(HOSTS)("on %s", (name) => {
  test("findings, overrides and dismissals carry from push to push, with each job on an empty machine", async () => {
    const { project, host, job } = await anInProcessPull(name, {
      reply: byReviewer({ architect: finds(flaw("blocking", 7)) }),
    });
    const app = (edits: Record<number, string>) => ({
      "src/app.ts": Object.entries(edits).reduce(
        (text, [n, to]) => text.replace(codeLine("level", n), to),
        code("level", 40),
      ),
    });

    const opened = await job();
    expect(opened.code, opened.stderr).toBe(1);
    expect(host.status()).toMatchObject({ passed: false, description: "REJECT, blocked. 1 blocking finding." });
    expect(host.threads).toMatchObject([{ path: "src/app.ts", line: 7, resolved: false }]);

    // The reviewer now says nothing, and silence closes no finding.
    project.model.reply = () => PASS;
    project.commit(app({ 30: "// Not a fix." }));
    const unfixed = await job();
    expect([unfixed.code, unfixed.json.pass, statuses(unfixed.json)]).toEqual([1, "fix", ["CR-001 open"]]);
    expect(project.model.asked("architect")[0].text).toContain("CR-001");
    expect(host.status().passed).toBe(false);

    project.model.reply = byReviewer({ architect: settles("CR-001", "resolved") });
    project.commit(app({ 7: "// Fixed." }));
    const fixed = await job();
    expect([fixed.code, statuses(fixed.json)]).toEqual([0, ["CR-001 resolved"]]);
    expect(host.status().passed).toBe(true);
    expect(host.threads).toMatchObject([{ resolved: true }]);

    project.model.reply = byReviewer({ architect: finds(flaw("blocking", 20)) });
    project.commit(app({ 7: "// Fixed.", 31: "// More." }));
    const falseAlarm = await job();
    expect([falseAlarm.code, statuses(falseAlarm.json)]).toEqual([1, ["CR-002 open"]]);

    host.say("outsider", "/review-gate override Trust me");
    const ignored = await job("issue_comment", NO_MODEL_OR_TEMPORAL);
    expect([ignored.code, ignored.json.decision, host.status().passed]).toEqual([1, null, false]);
    expect(ignored.json.notices.join()).toContain("has no write access");

    const { createdAt: at } = host.say("maintainer", "/review-gate override The caller checks it 🙂\r\n");
    const overridden = await job("issue_comment", NO_MODEL_OR_TEMPORAL);
    const decision = { choice: "override", by: "maintainer", reason: "The caller checks it 🙂", at, channel: name };
    expect(overridden.json).toMatchObject({ outcome: "passed", verdict: "REJECT", id: falseAlarm.json.id, decision });
    expect([overridden.code, project.model.requests]).toEqual([0, []]);
    expect(host.status()).toMatchObject({ passed: true, description: expect.stringContaining(`maintainer at ${at}`) });
    expect(host.summaries()[0].body).toContain(`Overridden by maintainer at ${at} (${name}): The caller checks it`);

    project.git("switch", "--quiet", "main");
    project.commit({ "src/other.ts": code("other", 3) });
    project.git("switch", "--quiet", "--create", "queue");
    project.git("merge", "--quiet", "--no-edit", "topic");
    // A merge train's job is the merge request's own, on the merged commit.
    const queued = await job(name === "github" ? "merge_group" : "merged_results", NO_MODEL_OR_TEMPORAL);
    expect([queued.code, queued.json.decision, project.model.requests]).toEqual([0, decision, []]);
    expect(host.status(name === "github" ? host.tip("queue") : host.head()).passed).toBe(true);

    project.git("switch", "--quiet", "topic");
    project.model.reply = () => PASS;
    project.commit(app({ 7: "// Fixed.", 31: "// Even more." }));
    const later = await job();
    expect([later.code, later.json.decision, host.status().passed]).toEqual([1, null, false]);

    host.say("developer", "/review-gate dismiss cr-002 Checked upstream");
    const dismissed = await job("issue_comment", NO_MODEL_OR_TEMPORAL);
    expect([dismissed.code, dismissed.json.findings, project.model.requests]).toEqual([0, [], []]);
    expect(host.threads).toMatchObject([{ resolved: true }, { resolved: true }]);

    project.model.reply = byReviewer({ architect: finds(flaw("blocking", 20)) });
    project.commit(app({ 7: "// Fixed.", 32: "// Last." }));
    const last = await job();
    expect([last.code, last.json.dropped[0].reason]).toEqual([0, "Dismissed: Checked upstream (developer)"]);
    expect([host.summaries().length, host.threads.length]).toEqual([1, 2]);
  });
});

test("a deleted summary costs a whole review, and its blocker goes back to the reviewer", async () => {
  const { project, host, job } = await anInProcessPull("gitlab", {
    reply: byReviewer({ architect: finds(flaw("blocking", 7)) }),
  });
  await job();
  host.comments.length = 0;
  host.threads[0].resolved = true;
  project.model.reply = () => PASS;
  project.commit({ "src/more.ts": code("more", 2) });

  const { code: exit, json } = await job();
  expect([exit, json.pass, statuses(json)]).toEqual([1, "first", ["CR-001 open"]]);
  expect(project.model.asked("architect")[0].text).toContain("Sample 7 may be missing");
  expect(host.summaries()[0].body).toContain("was deleted, edited or never finished");
});

test("a fork spends nothing until a maintainer approves each head", async () => {
  const { project, host, job } = await anInProcessPull("github", {
    reply: byReviewer({ architect: finds(flaw("blocking", 7)) }),
  });
  host.fork = true;
  const checkOutMain = () => project.git("switch", "--quiet", "main");
  checkOutMain();

  const waiting = await job("workflow_run");
  expect([waiting.code, waiting.json.cause, project.model.requests]).toEqual([2, "credentials", []]);
  expect(host.status()).toMatchObject({ passed: false, description: expect.stringContaining("/review-gate review") });

  host.say("maintainer", "/review-gate review");
  const statusBefore = host.status();
  host.sender = { id: 4, login: "outsider" };
  for (const event of ["issue_comment", "workflow_run"]) {
    const { code, stderr } = await job(event);
    expect([code, project.model.requests, host.status()]).toEqual([2, [], statusBefore]);
    expect(stderr).toContain("outsider started this job");
  }
  host.sender = { id: 2, login: "maintainer" };
  expect(statuses((await job("issue_comment")).json)).toEqual(["CR-001 open"]);
  host.sender = undefined;

  project.git("switch", "--quiet", "topic");
  project.commit({ "src/app.ts": code("level", 6) });
  checkOutMain();
  host.say("outsider", "/review-gate review");
  expect([(await job("workflow_run")).code, project.model.requests]).toEqual([1, []]);

  project.model.reply = byReviewer({ architect: settles("CR-001", "resolved") });
  host.say("maintainer", `/review-gate review head=${host.head().slice(0, 12)}`);
  const approved = await job("issue_comment");
  expect([approved.code, statuses(approved.json)]).toEqual([0, ["CR-001 resolved"]]);
  expect(project.model.asked("architect")[0].text).toContain("CR-001");
});

test("with a read-only token the findings are still shown, and the job fails", async () => {
  const title = "Off by 100%\n::error::forged";
  const { project, host, publishArgs } = await anInProcessPull("github", {
    reply: byReviewer({ architect: finds(flaw("strong", 7, { title })) }),
  });
  host.readOnly = true;
  const env = host.job();
  const { code: exit, json, stderr } = await project.run(publishArgs, { env });
  expect([exit, json.outcome]).toEqual([2, "passed"]);
  expect(stderr).toMatch(/not published\. GitHub answered 403: .* needs write permission/);
  expect(stderr.match(/^::.*/gm)).toEqual([
    expect.stringMatching(/^::warning title=review-gate CR-001,file=src\/app.ts,line=7,endLine=7::Off by 100%25 /),
  ]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("### CR-001: Off by 100%");
});

test("a host that is down leaves a printed report and a failed job", async () => {
  const { host, job } = await anInProcessPull("gitlab");
  host.fail(/merge_requests/, refuse(503, "Down"));
  const { code: exit, json, stderr } = await job();
  expect([exit, json.outcome]).toEqual([2, "passed"]);
  expect(stderr).toContain("The result was not published. GitLab answered 503");
});

describe("onUnavailable: warn", () => {
  const base = { ".review-gate.yaml": "onUnavailable: warn\n" };
  const outage = { status: 529, headers: { "retry-after": "3600" } };

  test("lets an outage through, and the report stays incomplete", async () => {
    const { host, job } = await anInProcessPull("gitlab", { base, reply: () => outage });
    const { code: exit, json } = await job();
    expect([exit, json.outcome, json.cause]).toEqual([0, "incomplete", "provider-unavailable"]);
    expect(host.status()).toMatchObject({ passed: true, description: expect.stringMatching(/^Not reviewed/) });
  });

  test("lets nothing else through", async () => {
    const project = await anInProcessProject({
      base,
      depth: "thorough",
      reply: byReviewer({ architect: outage, "test-reviewer": { text: "Fine." } }),
    });
    const { code: exit, json } = await project.review();
    expect([exit, json.gaps.map(({ cause }) => cause)]).toEqual([2, ["malformed", "provider-unavailable"]]);
  });
});

test("a CI job with no earlier state says so", async () => {
  const project = await anInProcessProject();
  const notices = async (env) =>
    (await project.run(["review", "--base", "main", "--format", "json"], { env })).json.notices.join();
  expect(await notices({ CI: "true" })).toContain("found no earlier review");
  expect(await notices({ CI: "true" })).not.toContain("found no earlier review");
});

test("--dry-run prints the plan, and neither posts nor asks", async () => {
  const { project, host } = await anInProcessPull("gitlab");
  const dryRun = (...more) => project.run(["review", "--publish", "gitlab", "--dry-run", ...more], { env: host.job() });
  const [text, json] = [await dryRun(), await dryRun("--format", "json")];
  expect([text.code, json.code, host.writes(), project.model.requests]).toEqual([0, 0, [], []]);
  expect(text.stdout).toMatch(/Set `review-gate` on \w+ to failure[\s\S]*Post the summary/);
  expect(json.json).toMatchObject({ head: host.head(), status: { passed: false }, summary: { id: null } });
});

test.each([[["src"]], [["--checks-only"]], [["--reviewer", "architect"]], [["--base", "topic"]]])(
  "--publish refuses %j, which is not the whole pull request",
  async (args) => {
    const { project, host } = await anInProcessPull("gitlab");
    const { code: exit, stderr } = await project.run(["review", "--publish", "gitlab", ...args], { env: host.job() });
    expect([exit, host.requests]).toEqual([2, []]);
    expect(stderr).toContain("--publish");
  },
);

test.each([
  ["deletes its new file", {}],
  ["puts an old file back", { "src/app.ts": code("level", 5) }],
])("a revert that %s leaves a summary with no verdict, and the finding returns with its code", async (_, base) => {
  const { project, host, job } = await anInProcessPull("github", {
    base,
    reply: byReviewer({ architect: finds(flaw("blocking", 7)) }),
  });
  await job();
  project.git("revert", "--no-edit", "HEAD");
  const emptied = await job();
  expect([emptied.code, emptied.json.outcome, project.model.requests]).toEqual([2, "incomplete", []]);
  expect(host.status()).toMatchObject({ passed: false, description: expect.stringContaining("Nothing to review") });
  expect(host.summaries()[0].body).toContain("changes no file");
  expect(host.summaries()[0].body).not.toMatch(/REJECT|Open findings/);
  expect(host.threads).toMatchObject([{ resolved: true }]);

  project.git("revert", "--no-edit", "HEAD");
  expect([(await job()).code, host.status().passed]).toEqual([1, false]);
});
