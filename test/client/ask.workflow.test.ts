import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openRepository } from "../../src/activities/git/repository.ts";
import { ledgerOf } from "../../src/activities/state/ledger.ts";
import { createClient } from "../../src/client/index.ts";
import { answers, byReviewer, code, codeLine, finds, flaw } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { startOpenAi } from "../support/openai.mjs";
import { address, RANDOM } from "../support/secrets-fixture.ts";

const SECRET_URL = address("postgres", "app", RANDOM);

async function aReviewedProject(findings = [flaw("blocking", 30)], options = {}, flags: string[] = []) {
  const project = await anInProcessProject({ reply: byReviewer({ architect: finds(...findings) }), ...options });
  const report = (await project.run(["review", "--format", "json", ...flags])).json;
  const { requests } = project.model;
  requests.length = 0;
  project.model.reply = answers("It fails with no samples.", true);
  return {
    ...project,
    report,
    ask: (...args: string[]) => project.run(["ask", ...args]),
    sent: () => requests.map(({ text }) => text).join("\n"),
  };
}

async function expensesOf({ dir, env, home }) {
  const { identity } = await openRepository(dir, env);
  const expenses = [];
  for await (const expense of ledgerOf(home, identity).find("expense", {})) expenses.push(expense);
  return expenses;
}

test("a concession changes no verdict, is paid for once, and gives a line that dismisses", async () => {
  const project = await aReviewedProject();
  const { ask, run, model, report, sent } = project;
  model.reply = answers(`It is padded.\u001b[2J\n::error::no\nSee ${SECRET_URL}`, false);
  const question = `Is it not padded? Try ${SECRET_URL}`;
  const { code, stdout } = await ask("cr-001", question);
  expect([code, model.requests.length]).toEqual([0, 1]);
  expect(stdout).toMatch(/It is padded\..*concedes CR-001.*does not change the verdict/s);
  expect(stdout).not.toContain("\u001b");
  expect(stdout).not.toMatch(/^::error/m);
  for (const part of ["Is it not padded?", codeLine("level", 30), "With no samples"]) expect(sent()).toContain(part);
  expect(stdout + sent()).not.toContain(RANDOM);

  const again = await createClient({ cwd: project.dir, env: project.env }).ask({ finding: "CR-001", question });
  expect(again).toMatchObject({ report: report.id, stands: false, usage: { costUsd: 0, reusedTurns: 1 } });
  expect(await expensesOf(project)).toMatchObject([{ purpose: "ask", report: report.id, usage: { requests: 1 } }]);
  expect((await run(["review"])).code).toBe(1);

  expect(stdout).toContain(again.dismissCommand);
  const [, ...args] = again.dismissCommand.match(/"[^"]*"|\S+/g);
  expect((await run(args)).code).toBe(0);
  expect((await run(["review"])).code).toBe(0);
});

test("it reads the reviewed snapshot, less what was hidden then and what is hidden now", async () => {
  const base = { "keys.txt": "MARK old\n", "vendor.txt": "MARK excluded\n", "prices.txt": "MARK new\n" };
  const project = await anInProcessProject({
    base: { ...base, "open.txt": `MARK open ${SECRET_URL}\n` },
    reply: byReviewer({ architect: finds(flaw("blocking", 30)) }),
  });
  const { run, git, commit, write, model } = project;
  git("switch", "--quiet", "--create", "rules", "main");
  commit({ ".review-gate.yaml": "private: [keys.txt]\nexclude: [vendor.txt]\n" });
  git("switch", "--quiet", "topic");
  write({ "src/draft.ts": "export const MARK = 'reviewed draft';\n" });
  await run(["review", "--rules-from", "rules"]);

  write({ "src/draft.ts": null });
  project.rebase({ ".review-gate.yaml": "private: [prices.txt]\n" });
  commit({ "src/app.ts": code("moved", 5) });
  const tools = [["search", { text: "MARK" }], ...Object.keys(base).map((path) => ["read_file", { path }])];
  model.reply = ({ turn }) => (turn === 0 ? { tools } : answers("Yes.", true)());
  const { json } = await run(["ask", "CR-001", "Really?", "--format", "json"]);
  expect(json).toMatchObject({ stands: true, dismissCommand: null, finding: { id: "CR-001", line: 30 } });
  const { text } = model.requests.at(-1);
  for (const part of [codeLine("level", 30), "reviewed draft", "MARK open"]) expect(text).toContain(part);
  for (const part of ["MARK old", "MARK excluded", "MARK new", "moved1", RANDOM]) expect(text).not.toContain(part);

  project.rebase({ ".review-gate.yaml": "private: [src/**]\n" });
  const count = model.requests.length;
  const refused = await run(["ask", "CR-001", "And now?"]);
  expect([refused.code, model.requests.length]).toEqual([2, count]);
  expect(refused.stderr).toContain("CR-001 is in a file that is private");
});

test("a check's finding, one that quotes no code, one on deleted code and an audit's can be asked about", async () => {
  const findings = [
    flaw("strong", 0, { quote: "", title: "Nothing tests this" }),
    flaw("strong", 2, { file: "src/old.ts", quote: codeLine("old", 2), title: "This was needed" }),
  ];
  const { ask, run, report, model } = await aReviewedProject(findings, {
    base: { "src/old.ts": code("old", 3) },
    change: { "src/app.ts": code("level", 40), "src/old.ts": null, "db.ts": `export const url = "${SECRET_URL}";\n` },
  });
  const sentFor = async (...args: string[]) => {
    expect((await ask(...args, "Why?")).stdout).toContain("stands.");
    return model.requests.at(-1).text;
  };
  const idIn = (file) => report.findings.find((each) => each.file === file).id;
  expect(await sentFor(idIn("src/app.ts"))).toMatch(/level1 =.*not matched to any code.*Nothing tests this/s);
  expect(await sentFor(idIn("src/old.ts"))).toContain(`2|${codeLine("old", 2)}`);
  const aboutSecret = await sentFor(idIn("db.ts"));
  expect(aboutSecret).toContain("check:secrets");
  expect(aboutSecret).not.toContain(RANDOM);

  model.reply = () => finds(flaw("blocking", 7));
  const audit = (await run(["audit", "src", "--format", "json"])).json;
  model.reply = answers("Yes.", true);
  expect(await sentFor(audit.findings[0].id, "--report", audit.id)).toContain(`7|${codeLine("level", 7)}`);
});

test("the review's own model answers, with any provider", async () => {
  const openAi = await startOpenAi(byReviewer({ architect: finds(flaw("blocking", 30)) }));
  onTestFinished(openAi.close);
  const { run, model } = await anInProcessProject();
  const env = openAi.providerEnv;
  await run(["review", "--model", "openai:gpt-5"], { env });
  openAi.reply = answers("From the other provider.", true);
  expect((await run(["ask", "CR-001", "Why?"], { env })).stdout).toContain("From the other provider.");
  expect(model.requests).toEqual([]);
});

test("whatever prevents an answer is an error that says what to do", async () => {
  const project = await aReviewedProject();
  const { ask, model, git, write, run, home } = project;
  const errorOf = async (...args: string[]) => {
    const { code, stdout, stderr } = await ask(...args);
    expect([code, stdout]).toEqual([2, ""]);
    return stderr;
  };
  expect(await errorOf("CR-009", "Why?")).toContain("has no finding CR-009. Ask about CR-001.");
  expect(await errorOf("CR-001", " ")).toContain("The question is empty");
  expect(await errorOf("CR-001", "Why? ".repeat(2000))).toContain("Shorten it");
  expect(await errorOf("CR-001", "Why?", "--report", "review-unknown")).toContain("no review or audit review-unknown");
  expect(await errorOf("CR-001", "Why?", "--budget", "0.001")).toContain("Raise --budget");
  expect(model.requests).toEqual([]);

  model.reply = answers(" ", false);
  expect(await errorOf("CR-001", "Why?")).toContain("the answer was empty");
  expect(await expensesOf(project)).toMatchObject([{ usage: { requests: 2 } }]);

  model.reply = () => ({ submit: { verdict: "pass", prior: [{ id: "CR-001", status: "unresolved" }] } });
  write({ "src/draft.ts": code("draft", 3) });
  await run(["review"]);
  write({ "src/draft.ts": null });
  rmSync(join(home, "stores"), { recursive: true });
  expect(await errorOf("CR-001", "Why?")).toContain("no longer on this machine");
  git("switch", "--quiet", "main");
  expect(await errorOf("CR-001", "Why?")).toContain("There is no review of main yet");
});
