import { describe, expect, test } from "vitest";
import { byReviewer, code, codeLine, finds, flaw, PASS } from "../support/fixtures.ts";
import { aGate, anAgent, resolving, withStatus } from "../support/in-process.ts";

const SIX = [
  "architect",
  "security-reviewer",
  "edge-case-reviewer",
  "code-quality-reviewer",
  "test-reviewer",
  "doc-reviewer",
];

const conversationsOf = ({ model }) =>
  model.requests
    .filter(({ turn, warmUp }) => turn === 0 && !warmUp)
    .map(({ reviewers }) => reviewers.join(" "))
    .sort();

const verdictsOf = ({ reviewers }) => Object.fromEntries(reviewers.map(({ name, verdict }) => [name, verdict]));

describe("who shares a conversation", () => {
  test("by default the six built-ins do, for behaviour first and then for upkeep, with no warm-up", async () => {
    const gate = await aGate();
    const report = await gate.review();
    const [first, second, ...more] = gate.model.requests;
    expect([first.reviewers, second.isSecondRound, more]).toEqual([SIX, true, []]);
    expect(first.text).toContain("## edge-case-reviewer");
    expect(first.text).not.toContain("## test-reviewer");
    expect(second.text).toContain("## test-reviewer");
    expect([report.verdict, withStatus(report, "reviewed")]).toEqual(["APPROVED", SIX.toSorted()]);
  });

  test("a project's reviewer, security and governance on a guard, and a built-in on another model do not", async () => {
    const gate = await aGate({
      base: {
        ".claude/agents/api-reviewer.md": anAgent("api-reviewer", "Tier 2. Reviews the API."),
        ".review-gate.yaml": "reviewers:\n  doc-reviewer: { model: haiku }\n",
      },
      change: { ".github/workflows/ci.yml": "on: push\n" },
    });
    await gate.review();
    expect(conversationsOf(gate)).toEqual([
      "api-reviewer",
      "architect code-quality-reviewer test-reviewer",
      "doc-reviewer",
      "governance-reviewer",
      "security-reviewer",
    ]);
  });

  test("nobody does under another policy, and reviewers of upkeep alone need one round", async () => {
    const gate = await aGate({ change: { "test/app.test.ts": code("level", 5) } });
    await gate.review({ policy: "floor" });
    expect(conversationsOf(gate)).toEqual(["code-quality-reviewer", "test-reviewer"]);
    await gate.review();
    expect(gate.model.requests.map(({ reviewers }) => reviewers.length)).toEqual([2]);
  });

  test("the flag wins over the variable, and the variable over the config", async () => {
    const gate = await aGate({ base: { ".review-gate.yaml": "depth: thorough\n" } });
    async function conversationsWith(variable, ...flags) {
      gate.model.reset();
      await gate.run(["review", "--base", "main", "--fresh", ...flags], { env: { REVIEW_GATE_DEPTH: variable } });
      return conversationsOf(gate).length;
    }
    expect(await conversationsWith("")).toBe(6);
    expect(await conversationsWith("standard")).toBe(1);
    expect(await conversationsWith("standard", "--depth", "thorough")).toBe(6);
    expect(await gate.run(["review"], { env: { REVIEW_GATE_DEPTH: "deep" } })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("REVIEW_GATE_DEPTH must be standard or thorough"),
    });
  });

  test("a pass at one depth does not stand for the other", async () => {
    const gate = await aGate();
    await gate.review();
    await gate.review({ depth: "thorough" });
    expect(conversationsOf(gate)).toHaveLength(6);
  });
});

describe("the answer", () => {
  test("has both rounds' findings, each under the reviewer that it names or else the first", async () => {
    const findings = [
      flaw("blocking", 3, { reviewer: "nobody" }),
      flaw("strong", 13, { reviewer: "Edge-Case-Reviewer" }),
    ];
    const gate = await aGate({ reply: () => ({ submit: { verdict: "fail", findings } }) });
    gate.model.secondRound = () => ({
      submit: { verdict: "pass", findings: [flaw("minor", 23, { reviewer: "test-reviewer" })] },
    });
    const report = await gate.review();
    expect(report.findings.map(({ line, reviewers }) => `${line} ${reviewers}`)).toEqual([
      "3 architect",
      "13 edge-case-reviewer",
      "23 test-reviewer",
    ]);
    expect(verdictsOf(report)).toMatchObject({
      architect: "fail",
      "edge-case-reviewer": "needs_work",
      "test-reviewer": "pass",
      "doc-reviewer": "pass",
    });
    expect(report.notices).toEqual([]);
  });

  test("can rate a change exceptional", async () => {
    const gate = await aGate({ reply: () => ({ submit: { verdict: "pass", high_quality: true } }) });
    expect((await gate.review()).verdict).toBe("EXCEPTIONAL");
  });

  test("settles the findings of all who share it", async () => {
    const gate = await aGate({
      reply: byReviewer({ architect: finds(flaw("blocking", 3)), "test-reviewer": finds(flaw("strong", 13)) }),
    });
    await gate.review();
    gate.commit({ "src/app.ts": `${code("level", 40)}export const guarded = true;\n` });
    gate.model.reply = resolving;
    const { pass, findings } = await gate.review();
    expect([pass, findings.map(({ status }) => status)]).toEqual(["fix", ["resolved", "resolved"]]);
    expect(conversationsOf(gate)).toEqual([SIX.join(" ")]);
  });
});

describe("a second round that fails", () => {
  const outage = { status: 503, headers: { "retry-after-ms": "10" } };

  test.each([
    ["malformed", { text: "Nothing more." }],
    ["refusal", { ...PASS, stopReason: "refusal" }],
    ["provider-unavailable", outage],
  ])("fails them all, and keeps what the first found: %s", async (cause, reply) => {
    const replies = [finds(flaw("blocking", 3))];
    const gate = await aGate({ reply: () => replies.shift() ?? PASS });
    gate.model.secondRound = () => reply;
    const report = await gate.review();
    expect([report.outcome, report.cause, withStatus(report, "failed")]).toEqual(["blocked", cause, SIX.toSorted()]);
  });

  test("is all that the next run pays for", async () => {
    const gate = await aGate();
    gate.model.secondRound = () => outage;
    expect((await gate.review()).outcome).toBe("incomplete");
    gate.model.secondRound = () => PASS;
    expect(await gate.review()).toMatchObject({ outcome: "passed", usage: { requests: 1, reusedTurns: 1 } });
  });
});

test("a conversation that uses up its turns on the first round still gets its second", async () => {
  const gate = await aGate({
    reply: ({ text }) => (text.includes("near your limit") ? PASS : { tools: [["list_files", {}]] }),
  });
  expect((await gate.review()).outcome).toBe("passed");
  expect(gate.model.requests.at(-1).isSecondRound).toBe(true);
});

test("effort is sent only when it is set, and with the warm-up too", async () => {
  const gate = await aGate({ depth: "thorough", change: { "src/app.ts": code("level", 200) } });
  const efforts = () => new Set(gate.model.requests.map(({ body }) => body.output_config?.effort));
  await gate.review();
  expect(efforts()).toEqual(new Set([undefined]));
  await gate.review({ effort: "high" });
  expect([efforts(), gate.model.requests.length]).toEqual([new Set(["high"]), 7]);
});

describe("after a review with nothing above minor", () => {
  const edited = code("level", 40).replace(codeLine("level", 7), "export const level7 = 0;");

  test("the next push is a fix pass, which drops a new nit on old lines and keeps all else", async () => {
    const gate = await aGate({ reply: () => finds(flaw("minor", 35)) });
    await gate.review();
    gate.commit({ "src/app.ts": edited });
    const onTheEdit = flaw("minor", 7, { quote: "export const level7 = 0;" });
    const elsewhere = flaw("minor", 1, { file: "README.md", quote: "# Meter" });
    gate.model.reply = () => finds(onTheEdit, elsewhere, flaw("minor", 20), flaw("strong", 30), flaw("minor", 35));
    const { pass, findings, dropped } = await gate.review();
    expect(gate.model.requests[0].text).not.toContain(codeLine("level", 20));
    expect([pass, findings.map(({ line }) => line).sort((a, b) => a - b)]).toEqual(["fix", [1, 7, 30, 35]]);
    expect(dropped).toMatchObject([{ line: 20, reason: expect.stringContaining("earlier pass") }]);
  });

  test("triage does not take it for a check round, in which only high risks count", async () => {
    const gate = await aGate();
    await gate.review({ policy: "triage" });
    gate.commit({ "src/app.ts": edited });
    gate.model.reply = byReviewer({ "edge-case-reviewer": finds(flaw("strong", 7, { quote: "level7 = 0;" })) });
    expect(await gate.review({ policy: "triage" })).toMatchObject({ pass: "fix", outcome: "blocked" });
  });
});

test.each(["standard", "thorough"])("at %s depth the estimate holds for a model that opens files", async (depth) => {
  const base = Object.fromEntries(Array.from({ length: 10 }, (_, i) => [`lib/m${i}.ts`, code(`m${i}_`, 400)]));
  const gate = await aGate({ depth, base });
  const { estimate } = (await gate.command("--dry-run")).json;
  for (const turns of [0, 10]) {
    gate.model.reply = ({ turn }) => (turn < turns ? { tools: [["read_file", { path: `lib/m${turn}.ts` }]] } : PASS);
    const { costUsd } = (await gate.review({ fresh: true })).usage;
    expect(costUsd).toBeGreaterThanOrEqual(estimate.lowUsd);
    expect(costUsd).toBeLessThanOrEqual(estimate.highUsd);
  }
});
