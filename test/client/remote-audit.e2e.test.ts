// Audits that run on a worker: scheduled ones, and ones too long for one history.
import { describe, expect, test } from "vitest";
import { payloadsIn, serveOrigin } from "../support/fleet.mjs";
import { fleets } from "../support/fleet-fixture.ts";
import { auditStatuses, bulky, bulkyTree, filesIn, findsDefects } from "../support/fleet-trees.mjs";
import { startGitHub } from "../support/github.mjs";
import { anInProcessProject } from "../support/in-process-project.ts";
import { serve } from "../support/plans.mjs";
import { runScheduleOnce } from "../support/schedules.ts";

const SUGGESTED_EVENTS = 40;
const aFleet = fleets({ "limit.historyCount.suggestContinueAsNew": SUGGESTED_EVENTS });

/** A history takes eight shards, and three more are running by then. */
const SHARDS_FOR_TWO_HISTORIES = 12;

const TREE = { "api/a.ts": bulky("a", "kept"), "db/b.ts": bulky("b", "fixed"), "ui/c.ts": bulky("c") };
const EDIT = { "db/b.ts": bulky("b", "added") };
const PROJECT = { change: TREE, reply: findsDefects };

async function twoNights(project, call, betweenNights) {
  const first = await runScheduleOnce(call);
  expect(first).toMatchObject({ outcome: "blocked", summary: expect.stringContaining("2 new") });
  project.model.reset();
  const tip = project.commit(EDIT);
  await betweenNights();

  const last = await runScheduleOnce(call);
  const report = (await call(["show", last.id])).json;
  expect(report.head).toBe(tip);
  expect(new Set(project.model.requests.flatMap(filesIn))).toEqual(new Set(["db/b.ts"]));
  expect(auditStatuses(report)).toEqual({ added: "new", kept: "persisting", fixed: "resolved" });
  expect(report.audit.trend).toHaveLength(2);
  return report;
}

describe("the second night reads the new tip, and pays only for what changed", () => {
  test("on a fleet, by a worker with an empty state folder", async (context) => {
    const fleet = await aFleet(context, PROJECT);
    const [github, origin] = await Promise.all([startGitHub(fleet), serveOrigin(fleet)]);
    context.onTestFinished(github.close);
    context.onTestFinished(origin.close);
    fleet.git("remote", "set-url", "origin", origin.url);
    fleet.git("remote", "set-url", "--push", "origin", fleet.url);
    const { GITHUB_TOKEN, GITHUB_API_URL } = github.job();
    const workerOptions = { allow: origin.url, env: { GITHUB_TOKEN, GITHUB_API_URL } };
    const first = await fleet.worker(workerOptions);
    const flags = ["--cron", "30 2 29 2 *", "--timezone", "Asia/Tokyo", "--publish", "github"];
    const [{ id, next }] = (await fleet.call(["schedule", "create", ...flags])).json;
    expect(next).toMatch(/-02-28T17:30:00/);
    expect((await fleet.client.schedule.getHandle(id).describe()).policies.overlap).toBe("SKIP");

    await twoNights(fleet, fleet.call, async () => {
      fleet.push();
      await Promise.all([first.stop(), fleet.worker(workerOptions)]);
    });
    expect(github.issues).toHaveLength(1);
    expect(github.issues[0].body).toContain("1 new, 1 persisting and 1 resolved");
    expect(github.requests.at(-1).line).toContain("/repos/team/meter/");
    const [{ events }] = await fleet.runs('WorkflowType = "judgeChange"');
    const parent = events[0].workflowExecutionStartedEventAttributes.parentWorkflowExecution;
    const { raw } = await fleet.client.workflow.getHandle(parent.workflowId).describe();
    expect(raw.workflowExecutionInfo.priority).toMatchObject({ priorityKey: 4, fairnessKey: id });

    fleet.commit({ ".review-gate.yaml": "polcy: team\n" });
    fleet.push();
    expect(await runScheduleOnce(fleet.call)).toMatchObject({
      outcome: "failed",
      summary: expect.stringContaining("polcy"),
    });
    expect(github.issues).toEqual([expect.objectContaining({ body: expect.stringContaining("audit failed") })]);

    // A failed night loses nothing.
    fleet.model.reset();
    fleet.commit({ ".review-gate.yaml": null });
    fleet.push();
    expect((await runScheduleOnce(fleet.call)).summary).toContain("0 new, 2 persisting and 0 resolved");
    expect([fleet.model.requests, github.violations]).toEqual([[], []]);
  });

  test("on serve, with no origin", async () => {
    const project = await anInProcessProject({ ...PROJECT, ownServer: true });
    const call = (args) => project.run([...args, "--format", "json"]);
    const alone = await call(["schedule", "create"]);
    expect([alone.code, alone.stderr]).toEqual([2, expect.stringContaining("review-gate serve")]);

    const serving = await serve(project);
    const wrong = { "--cron": "at dawn", "--timezone": "Mars/Base", "--branch": "absent", "--reviewer": "nobody" };
    for (const [option, value] of Object.entries(wrong)) {
      const { code, stderr } = await call(["schedule", "create", option, value]);
      expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`${option}|${value}`))]);
    }
    await call(["schedule", "create", "--cron", "0 0 29 2 *"]);
    await twoNights(project, call, () => {});

    // An audit of other paths is compared with nothing.
    await call(["schedule", "create", "--cron", "0 0 29 2 *", "ui"]);
    expect((await runScheduleOnce(call)).summary).toContain("0 new, 0 persisting and 0 resolved");

    async function listAfter(verb) {
      expect((await call(["schedule", verb])).code).toBe(0);
      return (await call(["schedule", "list"])).json;
    }
    expect(await listAfter("pause")).toMatchObject([{ paused: true, next: null }]);
    expect(await listAfter("resume")).toMatchObject([{ paused: false, next: expect.any(String) }]);
    expect(await listAfter("delete")).toEqual([]);
    serving.child.kill("SIGTERM");
    expect((await serving.done).code).toBe(0);
  });
});

test("a scheduled audit that continues as a new run still passes its result to the next", async (context) => {
  const fleet = await aFleet(context, { change: bulkyTree(SHARDS_FOR_TWO_HISTORIES), reply: findsDefects });
  await fleet.workerInProcess();
  await fleet.call(["schedule", "create", "--cron", "0 0 29 2 *", "--reviewer", "security-reviewer"]);
  expect((await runScheduleOnce(fleet.call)).summary).toContain("12 new");
  expect(await fleet.runs('WorkflowType = "audit" AND ExecutionStatus = "ContinuedAsNew"')).not.toEqual([]);
  expect((await runScheduleOnce(fleet.call)).summary).toContain("0 new, 12 persisting");
  expect(await fleet.runs('WorkflowType = "judgeChange"')).toHaveLength(12);
});

test("a long audit continues as a new run, within one budget", async (context) => {
  const tree = bulkyTree(SHARDS_FOR_TWO_HISTORIES);
  const reply = (request) =>
    filesIn(request).includes("part11/unit.ts") ? { text: "No.", stopReason: "refusal" } : findsDefects(request);
  const fleet = await aFleet(context, { change: tree, reply });
  await fleet.workerInProcess();
  const { code, json } = await fleet.call(["audit", "--remote", "--reviewer", "security-reviewer"]);
  expect([code, json.audit.new, json.audit.coverage.shardsRead, json.usage.requests]).toEqual([1, 11, 11, 13]);
  // The shard that is refused also goes to the fallback model.
  const firstTries = fleet.model.requests.filter(({ body }) => body.model === json.model);
  const read = firstTries.flatMap(filesIn).filter((path) => path in tree);
  expect(read.sort()).toEqual(Object.keys(tree));

  const runs = await fleet.runs();
  const [last, ...earlier] = runs.filter(({ type }) => type === "audit");
  expect(earlier.map(({ status }) => status.name)).toContain("CONTINUED_AS_NEW");
  const [input] = payloadsIn(last.events[0].workflowExecutionStartedEventAttributes.input);
  const { resumed, previous } = JSON.parse(input.toString());
  expect(resumed.spentUsd).toBeGreaterThan(0);
  expect(resumed.spentUsd).toBeCloseTo(previous.usage.costUsd);
  // The tree holds 1.5 MB.
  expect(Math.max(...payloadsIn(runs.map(({ events }) => events)).map(({ length }) => length))).toBeLessThan(50_000);
});
