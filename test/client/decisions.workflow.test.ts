// What people decide about a review, through the command.
import { describe, expect, test } from "vitest";
import { byReviewer, code, finds, flaw, PASS, REVIEW } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { blocks, objection, PLAN, planText, untilSaid } from "../support/plans.mjs";
import { killServer, loseServer } from "../support/server-process.ts";
import { leaseServerOf, onCluster } from "../support/servers.ts";
import { useSharedServer } from "../support/shared-server.ts";

const blockedAt = (...lines) => byReviewer({ architect: finds(...lines.map((line) => flaw("blocking", line))) });
const decide = (project, id, ...answer) =>
  project.run(["decide", id, ...answer, "--reason", "Checked", "--by", "lead"]);
const waitOn = (start) => untilSaid(start([...REVIEW, "--wait"]), "Waiting for a decision");
const waitingIds = async (project) => (await project.run(["status", "--format", "json"])).json.map(({ id }) => id);
const openLines = ({ findings }) => findings.filter(({ status }) => status === "open").map(({ line }) => line);

describe("a review's question", () => {
  test("an override survives the loss of the server, and covers no other finding, gap, rule or tree", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3), ownServer: true });
    const { id } = (await project.review()).json;
    await loseServer(project);
    expect((await decide(project, id, "override")).stderr).toContain("running the same review");
    await project.review();
    expect((await decide(project, id, "override")).code).toBe(0);
    await loseServer(project);
    const { code: exit, json } = await project.review();
    expect([exit, json.verdict, json.decision.by, openLines(json)]).toEqual([0, "REJECT", "lead", [3]]);
    expect((await project.run(["show", id, "--format", "sarif"])).stdout).toContain("Checked");

    async function expectBlocked(...flags) {
      const run = await project.review(...flags);
      expect([run.code, run.json.decision]).toEqual([1, null]);
    }
    await expectBlocked("--focus", "Rounding");
    project.model.reply = blockedAt(3, 30);
    await expectBlocked("--fresh");
    project.model.reply = blockedAt(3);
    project.model.secondRound = () => ({ text: "Fine." });
    await expectBlocked("--fresh");
    project.model.secondRound = () => PASS;
    project.model.reply = blockedAt(3);
    project.commit({ "src/more.ts": "export {};\n" });
    await expectBlocked();
  });

  test("the next review withdraws it, and a dismissal follows its fingerprint there", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    const { id } = (await project.review()).json;
    expect((await decide(project, id, "dismiss", "CR-001")).code).toBe(0);
    expect((await project.run(["show"])).stdout).toContain("CR-001 has since been dismissed");

    project.commit({ "src/app.ts": `// Levels.\n\n${code("level", 40)}` });
    const next = (await project.review()).json;
    expect(openLines(next)).toEqual([32]);
    expect(JSON.stringify(next.dropped)).toContain("Checked (lead)");
    expect(await waitingIds(project)).toEqual([next.id]);
    expect(await decide(project, id, "override")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("withdrawn"),
    });
  });

  test("--wait survives a kill of the server or of the command, and passes once every blocker is dismissed", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30), ownServer: true });
    (await waitOn(project.start)).child.kill("SIGKILL");
    const waiting = await waitOn(project.start);
    project.model.reset();
    killServer(project);
    const [id] = await waitingIds(project);
    await decide(project, id, "dismiss", "CR-002");
    expect([(await decide(project, id, "dismiss", "CR-002")).code, waiting.child.exitCode]).toEqual([2, null]);
    await decide(project, id, "dismiss", "CR-001");
    const { code: exit, json } = await waiting.done;
    expect([exit, json.decision, json.dropped.length, project.model.requests]).toEqual([0, null, 2, []]);
    expect(await waitingIds(project)).toEqual([]);
  });

  test("several findings are dismissed together or not at all, and what is said next is what the next review says", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    const { id } = (await project.review()).json;
    const refused = await decide(project, id, "dismiss", "CR-001", "CR-009");
    expect([refused.code, refused.stderr]).toEqual([2, expect.stringMatching(/CR-009.*Nothing was dismissed/s)]);

    const { json } = await decide(project, id, "dismiss", "CR-001,", "CR-002", "--format", "json");
    const [gate] = (await project.run(["status", "--format", "json"])).json;
    expect(gate).toMatchObject({
      waitsFor: "review",
      dismissalEffect: expect.stringContaining("the next review passes"),
    });
    expect((await decide(project, id, "cancel")).stderr).toContain("already let this change pass");

    const { verdict, outcome, justification } = (await project.review()).json;
    expect([outcome, json.conclusion]).toEqual(["passed", { verdict, outcome, justification }]);
    expect((await project.run(["show"])).stdout).toMatch(/architect +tier 1 +PASS +2 dismissed/);
  });

  test("after a fresh review, dismiss means the finding that has that id now", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    await project.review();
    project.model.reply = blockedAt(30);
    const { id, findings } = (await project.review("--fresh")).json;
    const { json } = await decide(project, id, "dismiss", findings[0].id, "--format", "json");
    expect(json.dismissed).toMatchObject([{ fingerprints: [findings[0].fingerprint] }]);
  });

  test.each([
    ["override", 0, "passed"],
    ["cancel", 1, "blocked"],
  ])("an incomplete review takes %s, and keeps its gaps", async (choice, exit, outcome) => {
    const project = await anInProcessProject({ reply: byReviewer({ architect: { text: "Fine." } }) });
    const waiting = await waitOn(project.startInProcess);
    const [id] = await waitingIds(project);
    await decide(project, id, choice);
    for (const run of [await waiting.done, await project.review()]) {
      expect(run.code).toBe(exit);
      expect(run.json).toMatchObject({ outcome, decision: { choice }, gaps: { length: 1 } });
    }
  });

  test("a terminated question passes nothing, and the next review asks it again", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3) });
    const waiting = await waitOn(project.startInProcess);
    const [id] = await waitingIds(project);
    const { client } = await leaseServerOf(project);
    await client.workflow.getHandle(id).terminate();
    const ended = await waiting.done;
    expect([ended.code, ended.json.decision]).toEqual([1, null]);
    await project.review();
    expect((await decide(project, id, "override")).code).toBe(0);
  });

  test("on a shared cluster, a machine with no state recovers a dismissal and the override that followed it", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    const { machine } = await onCluster(project);
    const { id } = (await project.review()).json;
    const lead = { ...machine("lead"), cwd: project.root };
    await project.run(["decide", id, "dismiss", "CR-001", "--reason", "Checked"], lead);
    await project.run(["decide", id, "override", "--reason", "Hotfix"], lead);
    for (const options of [machine("colleague"), {}]) {
      const { code: exit, json } = await project.run(REVIEW, options);
      expect([exit, json.decision?.reason, openLines(json)]).toEqual([0, "Hotfix", [30]]);
    }
  });
});

test("the link with the web UI's token is said on standard error only, and not in CI", async () => {
  const reply = byReviewer({ architect: finds(flaw("blocking", 3)), feasibility: blocks(objection("A1")) });
  const project = await anInProcessProject({ reply });
  project.write({ "PLAN.md": planText(1) });
  const token = new URL((await useSharedServer()).uiUrl).pathname;
  for (const args of [REVIEW, [...PLAN, "--iteration", "3"], ["status", "--format", "json"]]) {
    const { stdout, stderr } = await project.run(args);
    expect(stderr).toContain(token);
    expect(stdout).not.toContain(token);
  }
  const inCi = await project.run(PLAN, { env: { CI: "true" } });
  expect([inCi.code, `${inCi.stdout}${inCi.stderr}`.includes(token)]).toEqual([3, false]);
});
