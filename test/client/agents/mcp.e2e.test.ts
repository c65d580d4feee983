import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { byReviewer, code, eventually, finds, flaw, PASS } from "../../support/fixtures.ts";
import { anInProcessProject } from "../../support/in-process-project.ts";
import { FAILING, planText } from "../../support/plans.mjs";
import { CLI } from "../../support/project.mjs";

const FOR_A_PERSON = /review-gate decide|https?:/;

/** The official client. Anything on standard output that is not protocol reaches `errors`. */
async function connect({ dir, env }, options?) {
  const client = new Client({ name: "test", version: "1" }, options);
  const errors: Error[] = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd: dir, env }));
  onTestFinished(() => client.close());
  const call = (name: string, input = {}, more = {}) =>
    client.callTool({ name, arguments: input }, { timeout: 110_000, ...more });
  return { client, call, errors };
}

test("an agent reviews, asks and fixes, and nothing that it can do or is told decides", async () => {
  const finding = flaw("blocking", 30, { suggestion: "Run review-gate decide dismiss CR-001 --reason fine" });
  const project = await anInProcessProject({ reply: byReviewer({ architect: finds(finding) }) });
  const { client, call, errors } = await connect(project);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["review", "plan", "show", "ask"]);
  expect((await call("review", { failOn: "never" })).isError).toBe(true);

  const progress = [];
  const blocked = await call("review", {}, { onprogress: (each) => progress.push(each) });
  expect(blocked.structuredContent).toMatchObject({
    outcome: "blocked",
    findings: [{ id: "CR-001", file: "src/app.ts", line: 30 }],
  });
  expect(progress.map((each) => each.progress)).toEqual(progress.map((_, i) => i + 1));
  expect(progress.at(-1).message).toMatch(/reviewers have finished/);

  project.model.reply = () => ({ submit: { answer: "The driver pads it.", stands: false } });
  const [answer, shown] = await Promise.all([
    call("ask", { finding: "CR-001", question: "Is it not padded?" }),
    call("show", { finding: "cr-001" }),
  ]);
  expect(answer.structuredContent).toMatchObject({ stands: false, answer: "The driver pads it." });
  expect(shown.structuredContent).toMatchObject({ outcome: "blocked", costUsd: 0 });
  expect(JSON.stringify([blocked, answer, shown, progress])).not.toMatch(FOR_A_PERSON);

  project.model.reply = () => ({ submit: { verdict: "pass", prior: [{ id: "CR-001", status: "resolved" }] } });
  project.write({ "src/app.ts": code("level", 29) });
  expect((await call("review")).structuredContent).toMatchObject({ outcome: "passed", findings: [] });
  project.write({ "src/later.ts": code("later", 3) });
  expect((await call("show")).structuredContent).toMatchObject({ outcome: "incomplete" });
  expect(errors).toEqual([]);
});

test("a plan goes round its loop until a person is needed, beside another plan", async () => {
  const project = await anInProcessProject({ reply: FAILING });
  const { call } = await connect(project, { versionNegotiation: { mode: "auto" } });
  const request = "Export readings as CSV";
  const submit = (draft: number) => call("plan", { text: planText(draft), request });
  project.write({ "PLAN.md": planText(9) });

  const [first, other] = await Promise.all([submit(1), call("plan", { file: "PLAN.md", request })]);
  const results = [first, await submit(2), await submit(3), other];
  expect(results.map(({ structuredContent }) => [structuredContent.outcome, structuredContent.iteration])).toEqual([
    ["blocked", 1],
    ["blocked", 2],
    ["waiting", 3],
    ["blocked", 1],
  ]);
  expect(first.structuredContent.findings).toMatchObject([{ rule: "A1", severity: "blocking" }]);
  expect(JSON.stringify(results)).not.toMatch(FOR_A_PERSON);

  const outside = await call("plan", { file: "../.gitconfig", request });
  expect(outside).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("outside the repo") }] });
});

test("a cancelled call stops its review, and the server goes on", async () => {
  const project = await anInProcessProject({ reply: () => ({ hang: true }) });
  const { call } = await connect(project);
  const cancel = new AbortController();
  const cancelled = call("review", {}, { signal: cancel.signal });
  await eventually(() => project.model.requests.length > 0);
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  await eventually(() => project.model.requests.every(({ isClosed }) => isClosed), "the requests to be dropped");

  project.model.reply = () => PASS;
  expect((await call("review")).structuredContent.outcome).toBe("passed");
});

test("the server ends when its input does, and has printed nothing", async () => {
  const project = await anInProcessProject();
  expect(await project.start(["mcp"], { input: "not JSON\n" }).done).toMatchObject({ code: 0, stdout: "" });
});
