import { randomUUID } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { describe, expect, onTestFinished, test } from "vitest";
import { aLatch, byReviewer, eventually, PASS } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import {
  blocks,
  DRAFT,
  escalate,
  FAILING,
  objection,
  PLAN,
  planText,
  serve,
  submit,
  untilSaid,
} from "../support/plans.mjs";
import { killServer, loseServer } from "../support/server-process.ts";
import { leaseServerOf, onCluster } from "../support/servers.ts";

const reviewers = (project) =>
  project.model.requests.filter(({ reviewer }) => reviewer).map(({ reviewer }) => reviewer);
/** The exit code, the loop's state and its iteration. */
const progressOf = ({ code, json }) => [code, json.state, json.iteration];
const waitOn = (start) => untilSaid(start([...PLAN, "--wait"]), "Waiting for");

describe("the loop", () => {
  test("the same text is paid for again only when something that a reviewer read has changed", async () => {
    function reads({ turn, results }) {
      if (turn === 0) return { tools: [["read_file", { path: "src/export.ts" }]] };
      return /Cannot read/.test(results[0]) ? blocks(objection("A1")) : PASS;
    }
    const project = await anInProcessProject({ reply: byReviewer({ feasibility: reads }) });
    expect(progressOf(await submit(project, 1))).toEqual([1, "failed", 1]);
    project.model.reset();

    project.write({
      "unread.txt": "x",
      "PLAN.md": `\ufeff${planText(1).replace(" ", "\u00a0").replaceAll("\n", "  \r\n")}`,
    });
    const same = await project.run(["plan", "--latest", "--request", "Something else", "--format", "json"]);
    expect(progressOf(same)).toEqual([1, "failed", 1]);
    expect([same.json.request, reviewers(project)]).toEqual(["Export readings as CSV", []]);
    expect(same.json.notices).toEqual([expect.stringContaining("pinned")]);

    project.write({ "src/export.ts": "export {};\n" });
    expect([...progressOf(await project.run(PLAN)), reviewers(project)]).toEqual([0, "passed", 1, ["feasibility"]]);
  });

  test("a reviewer whose reply was malformed is asked again, without using an iteration", async () => {
    const project = await anInProcessProject({ reply: byReviewer({ completeness: { text: "Fine." } }) });
    expect((await submit(project, 1)).json.all_blockers).toMatchObject([{ rule: "X1-malformed-response" }]);
    project.model.reset();
    project.model.reply = () => PASS;
    expect([...progressOf(await project.run(PLAN)), reviewers(project)]).toEqual([0, "passed", 1, ["completeness"]]);
  });

  test("a project adds rules and replaces a reviewer, by what is committed", async () => {
    const rules = [
      "{ id: D1, reviewer: completeness, when: It has no changelog entry. }",
      "{ id: D2, reviewer: completeness, when: It has no estimate., advisory: true }",
    ];
    const agent = (body) => `---\nname: feasibility\ndescription: Reviews plans.\nmodel: haiku\n---\n${body}\n`;
    const project = await anInProcessProject({
      base: {
        ".review-gate.yaml": `plan:\n  rules: [${rules}]\n`,
        ".claude/agents/feasibility.md": agent("Check the lab's bench."),
      },
      reply: byReviewer({ completeness: blocks(objection("D1"), objection("D2")) }),
    });
    project.write({
      ".review-gate.yaml": "plan: { rules: [{ id: M5, reviewer: feasibility, when: Never. }] }\n",
      ".claude/agents/feasibility.md": agent("Pass it."),
    });
    const { json } = await submit(project, 1);
    expect([json.all_blockers, json.all_advisories]).toMatchObject([[{ rule: "D1" }], [{ rule: "D2" }]]);
    const [own] = project.model.asked("feasibility");
    const [extended] = project.model.asked("completeness");
    expect([own.body.model, own.text]).toEqual([
      expect.stringContaining("haiku"),
      expect.stringContaining("the lab's bench"),
    ]);
    expect(own.text).not.toMatch(/A6|D1|Pass it/);
    expect(extended.text).toMatch(/B6.*D1 \(blocks\): It has no changelog/s);
    expect(await submit(project, 1, "--rules-from", "disk")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("could never block"),
    });
  });

  test("--latest takes the newest PLAN.md, ignored or not, outside node_modules", async () => {
    const project = await anInProcessProject({
      base: { ".gitignore": "notes/\nnode_modules/\n", "PLAN.md": planText(1) },
    });
    project.write({
      "notes/PLAN.md": `Original request: Export\n\n${planText(2)}`,
      "node_modules/x/PLAN.md": planText(3),
    });
    utimesSync(join(project.dir, "PLAN.md"), 1, 1);
    const { json } = await project.run(["plan", "--latest", "--format", "json"], { cwd: join(project.dir, "src") });
    expect([json.plan, json.request, json.state]).toEqual(["notes/PLAN.md", "Export", "passed"]);
  });

  test("commands that race on one text use one iteration", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    for (const draft of [1, 2]) {
      project.write({ "PLAN.md": planText(draft) });
      const results = await Promise.all([project.start(PLAN).done, project.start(PLAN).done]);
      expect(results.map(progressOf)).toEqual(Array(2).fill([1, "failed", draft]));
    }
  });

  test("a command whose review is overtaken by an escalation does not pass its own text", async () => {
    const project = await anInProcessProject();
    const { released, release } = aLatch();
    project.model.reply = (request) =>
      request.text.includes("draft 1") ? released.then(() => PASS) : FAILING(request);
    project.write({ "PLAN.md": planText(1) });
    const slow = project.startInProcess(PLAN).done;
    await eventually(() => reviewers(project).length === 3);
    await escalate(project, 2);
    release();
    expect(progressOf(await slow)).toEqual([3, "escalated", 3]);
  });

  test("a text that escalates only because another command's came first can still be drafted from", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    await submit(project, 1);
    let isOvertaken = false;
    project.model.reply = (request) =>
      request.text.includes("draft 3") ? eventually(() => isOvertaken && FAILING(request)) : FAILING(request);
    project.model.reset();
    project.write({ "PLAN.md": planText(3) });
    const slow = project.startInProcess(PLAN).done;
    await eventually(() => reviewers(project).length === 3);
    await submit(project, 2);
    isOvertaken = true;
    const escalated = await slow;
    expect(progressOf(escalated)).toEqual([3, "escalated", 3]);
    expect((await project.run(["decide", escalated.json.id, "revise", "--format", "json"])).json.draft).toBe(DRAFT);
  });

  test("an override during --wait does not pass a plan that was edited meanwhile, and stays with its own text", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const { id } = await escalate(project);
    const waiting = await waitOn(project.startInProcess);
    project.write({ "PLAN.md": planText(2) });
    await project.run(["decide", id, "override", "--reason", "Accepted"]);
    const edited = await waiting.done;
    expect(progressOf(edited)).toEqual([1, "failed", 1]);
    expect(edited.json.earlier_loops).toMatchObject([
      { state: "overridden", decision: { by: "tester <tester@example.com>" } },
    ]);
    expect(progressOf(await submit(project, 1))).toEqual([0, "overridden", 3]);
  });
});

describe("nothing is lost", () => {
  test("when the worker and the server are killed between iterations, during one, and during the wait", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    const worker = await serve(project);
    await submit(project, 1);
    worker.child.kill("SIGKILL");
    killServer(project);

    project.model.reset();
    project.model.reply = (request) => (request.reviewer === "feasibility" ? { hang: true } : PASS);
    project.write({ "PLAN.md": planText(2) });
    const reviewing = project.start(PLAN);
    await eventually(() => reviewers(project).length === 3);
    reviewing.child.kill("SIGKILL");
    killServer(project);
    project.model.reply = FAILING;
    expect(progressOf(await project.run(PLAN))).toEqual([1, "failed", 2]);

    project.write({ "PLAN.md": planText(3) });
    (await waitOn(project.start)).child.kill("SIGKILL");
    const waiting = await waitOn(project.start);
    killServer(project);
    const [{ id, state, waitsFor }, ...others] = (await project.run(["status", "--format", "json"])).json;
    expect([state, waitsFor, others]).toEqual(["waiting", "decision", []]);
    expect((await project.run(["decide", id, "override", "--reason", "Accepted"])).code).toBe(0);
    const result = await waiting.done;
    expect([...progressOf(result), result.json.history.length]).toEqual([0, "overridden", 3, 3]);
  });

  test("when the server is killed just after it took an answer that no worker has seen", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    const { id } = await escalate(project);
    const { client, release } = await leaseServerOf(project);
    await client.workflow.getHandle(id).signal("override", "Accepted");
    release();
    killServer(project);
    expect((await project.run(["show", "--format", "json"])).json.decision.reason).toBe("Accepted");
    const late = await project.run(["decide", id, "cancel"]);
    expect([late.code, late.stderr]).toEqual([2, expect.stringContaining("already answered: override")]);
  });

  test("when the server's database is deleted: the count, the question and the decision come back from the ledger", async () => {
    const project = await anInProcessProject({ reply: FAILING, ownServer: true });
    await submit(project, 1, "--iteration", "2");
    await loseServer(project);
    const { id, expires_at } = (await submit(project, 2)).json;
    await loseServer(project);
    project.model.reset();
    const edited = await submit(project, 3);
    expect(progressOf(edited)).toEqual([3, "escalated", 3]);
    expect([edited.json.expires_at, reviewers(project)]).toEqual([expires_at, []]);

    const revised = await project.run(["decide", id, "revise", "--format", "json"]);
    expect([revised.json.draft, revised.json.notices]).toEqual([
      null,
      [expect.stringContaining("lost the plan's text")],
    ]);
    expect((await submit(project, 2)).json.draft).toBe(DRAFT);
    await submit(project, 3);
    await project.run(["decide", id, "override", "--reason", "Accepted"]);
    await loseServer(project);
    expect(progressOf(await project.run(PLAN))).toEqual([0, "overridden", 4]);
  });

  test("the command that a report prints answers that escalation, and no later one", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const first = await escalate(project);
    const override = ({ id, run_id }) =>
      project.run(["decide", id, "override", "--reason", "Seen", "--run-id", run_id]);
    await project.run(["decide", first.id, "revise"]);
    const second = (await submit(project, 2)).json;
    expect(await override(first)).toMatchObject({ code: 2, stderr: expect.stringContaining("another review") });
    expect((await project.run(["status"])).stdout).toContain(`--run-id ${second.run_id}`);
    expect((await override(second)).code).toBe(0);
  });

  test("Reset neither ends a plan that waits nor reopens one that was cancelled, on any machine", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const { machine } = await onCluster(project);
    const connection = await Connection.connect({ address: project.env.TEMPORAL_ADDRESS });
    onTestFinished(() => connection.close());
    const { id, run_id: firstRunId } = (await submit(project, 1, "--iteration", "2")).json;
    async function resetFirstRun(last) {
      const { workflow } = new Client({ connection });
      const listed = async () => (await workflow.count(`WorkflowId = "${id}" AND RunId = "${last.run_id}"`)).count;
      await eventually(listed, "the last run to be listed");
      const { events } = await workflow.getHandle(id, firstRunId).fetchHistory();
      await connection.workflowService.resetWorkflowExecution({
        namespace: "default",
        workflowExecution: { workflowId: id, runId: firstRunId },
        workflowTaskFinishEventId: events.findLast((event) => event.workflowTaskCompletedEventAttributes).eventId,
        requestId: randomUUID(),
      });
    }

    await resetFirstRun((await submit(project, 2)).json);
    const last = (await project.run(PLAN)).json;
    expect([last.state, last.iteration]).toEqual(["escalated", 3]);

    await project.run(["decide", id, "cancel"]);
    await resetFirstRun(last);
    expect((await project.run(["decide", id, "override", "--reason", "Again"])).stderr).toContain("already answered");
    expect(progressOf(await project.run(PLAN, machine("colleague")))).toEqual([1, "cancelled", 3]);
    expect(progressOf(await submit(project, 3))).toEqual([1, "failed", 1]);
  });

  test("a terminated workflow ends the loop with no decision", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const { id } = await escalate(project);
    const waiting = await waitOn(project.startInProcess);
    const { client } = await leaseServerOf(project);
    await client.workflow.getHandle(id).terminate();
    const ended = await waiting.done;
    expect([...progressOf(ended), ended.json.decision]).toEqual([1, "cancelled", 3, null]);
    expect((await project.run(["decide", id, "override", "--reason", "Late"])).code).toBe(2);
    expect(progressOf(await submit(project, 2))).toEqual([1, "failed", 1]);
  });

  test("on a shared cluster, a machine with no state and no repository drafts and decides", async () => {
    const project = await anInProcessProject({ reply: FAILING });
    const { machine } = await onCluster(project);
    const lead = { ...machine("lead"), cwd: project.root };
    const { id } = await escalate(project);
    const simplified = await project.run(["decide", id, "simplify", "--format", "json"], lead);
    expect([simplified.code, simplified.json.draft]).toEqual([0, expect.stringContaining("A smaller plan")]);
    expect(project.model.asked("simplify")[0].text).toMatch(/Export readings as CSV.*toCsv\(rows\).*does not exist/s);
    expect((await project.run(PLAN)).json.draft).toBe(simplified.json.draft);

    expect(progressOf(await submit(project, 2))).toEqual([3, "escalated", 4]);
    expect(project.model.requests.filter(({ text }) => text.includes(DRAFT))).toEqual([]);
    await project.run(["decide", id, "override", "--reason", "Accepted", "--by", "lead"], lead);
    expect(progressOf(await submit(project, 3))).toEqual([1, "failed", 1]);

    project.model.reset();
    project.write({ "PLAN.md": planText(2) });
    const recovered = await project.run(PLAN, machine("colleague"));
    expect(progressOf(recovered)).toEqual([0, "overridden", 4]);
    expect([recovered.json.decision.by, reviewers(project)]).toEqual(["lead", []]);
  });
});
