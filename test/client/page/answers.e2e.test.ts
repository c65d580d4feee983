// Answers from the decision page, over plain HTTP, to real workflows.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pageLinkOf, visit } from "../../support/decision-page.ts";
import { byReviewer, eventually, finds, flaw, REVIEW } from "../../support/fixtures.ts";
import { anInProcessProject } from "../../support/in-process-project.ts";
import { DRAFT, escalate, FAILING, serve, submit } from "../../support/plans.mjs";
import { onCluster } from "../../support/servers.ts";

const blockedAt = (...lines) => byReviewer({ architect: finds(...lines.map((line) => flaw("blocking", line))) });

function ledgerText(home: string): string {
  const files = readdirSync(join(home, "ledger"), { recursive: true, withFileTypes: true }).filter((each) =>
    each.isFile(),
  );
  return files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join("\n");
}

describe("the decision page", () => {
  test("of `review --wait` refuses, dismisses once, and shows the verdict that ends the command", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    const waiting = project.start([...REVIEW, "--wait"]);
    const link = await pageLinkOf(waiting);
    const page = await visit(link);
    expect(page.words).toMatch(/REJECT blocked.*CR-001 src\/app\.ts:3 Sample 3 may be missing.*level3 = clamp/);

    const refused = await page.answer({ choice: "dismiss", finding: "CR-009", reason: "Typed with care" });
    expect(refused.words).toMatch(/^All waiting questions Refused .*CR-009.* Your reason: Typed with care/);

    const dismissal = { choice: "dismiss", finding: "CR-002", reason: "The caller checks it" };
    const [first, second] = await Promise.all([page.answer(dismissal), page.answer(dismissal)]);
    for (const { words } of [first, second, await visit(first.url)]) {
      expect(words).toMatch(/Accepted dismiss CR-002, by tester <tester@example\.com>.*REJECT blocked/);
      expect(words).not.toContain("Dismiss CR-002");
    }

    const passed = await page.answer({ choice: "dismiss", finding: "CR-001", reason: "So is this", by: "lead" });
    expect(passed.words).toMatch(/Accepted dismiss CR-001, by lead.*APPROVED passed/);
    expect(passed.words).not.toContain("REJECT");
    const { code, stdout, json } = await waiting.done;
    expect([code, json.dropped.length]).toEqual([0, 2]);
    const [, token] = new URL(link).pathname.split("/");
    expect(stdout + ledgerText(project.home)).not.toContain(token);
    expect(ledgerText(project.home)).toContain('"channel":"page"');
  });

  test("of `serve` on a cluster answers only for what it showed, with no report in its own ledger", async () => {
    const project = await anInProcessProject({ reply: blockedAt(3, 30) });
    const { machine } = await onCluster(project);
    const lead = { ...project, start: (args) => project.start(args, machine("lead")) };
    const root = await pageLinkOf(await serve(lead));

    const { id } = (await project.review()).json;
    const stale = await visit(root + id);
    expect(stale.words).toMatch(/does not have the report.*CR-001 .*Sample 3 may be missing.*level3 = clamp/);
    project.model.reply = blockedAt(30);
    const fresh = (await project.review("--fresh")).json;
    const renumbered = await stale.answer({ choice: "dismiss", finding: "CR-001", reason: "About line 3" });
    expect(renumbered.words).toMatch(/Refused dismiss CR-001.*withdrawn/);

    const current = await visit(root + fresh.id);
    const replies = await Promise.all(
      ["one", "two"].map((by) => current.answer({ choice: "override", reason: by, by })),
    );
    const winner = (await project.review()).json.decision.by;
    expect(replies.map(({ words }) => words.includes("Accepted"))).toEqual([winner === "one", winner === "two"]);
    for (const { words } of replies) expect(words).toMatch(`Overridden by ${winner}`);

    project.model.reply = FAILING;
    const plan = await escalate(project);
    await eventually(async () => (await visit(root)).markup.includes(plan.id), "the plan to be listed");
    const leftOpen = await visit(root + plan.id);
    const revised = await leftOpen.answer({ choice: "revise" });
    await eventually(async () => (await visit(revised.url)).words.includes(DRAFT), "the draft");
    expect((await submit(project, 2)).json.state).toBe("escalated");
    const late = await leftOpen.answer({ choice: "override", reason: "For the first text" });
    expect(late.words).toMatch(/Refused override.*For the first text.*Iteration 4 has 1 blocker/);
    expect((await visit(revised.url)).words).toMatch(/Accepted revise.*There has been another review since/);
    expect((await late.answer({ choice: "cancel" })).words).toMatch(/Accepted cancel.*FAIL cancelled/);
  });
});
