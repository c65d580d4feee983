// Temporal's own web UI, as someone sees it who has only the link. UPDATE_SCREENSHOTS=1 rewrites docs/images.
import { TestWorkflowEnvironment } from "@temporalio/testing";
import type { Browser, BrowserContext, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { attributeOf, LISTING_COLUMNS } from "../../src/gate/decisions/overview.ts";
import { installRuntime } from "../../src/worker/worker.ts";
import { chromiumPath, launchChromium } from "../support/browser.ts";
import { byReviewer, finds, flaw, REVIEW } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { blocks, DRAFT, escalate, FAILING, objection, PLAN, serve, submit, untilSaid } from "../support/plans.mjs";
import { freePort } from "../support/ports.mjs";

if (!chromiumPath) process.stderr.write("Skipped the tests of Temporal's web UI: there is no chromium on PATH.\n");

const MARKUP =
  '<img src="x"> <b>b</b> [link](http://127.0.0.1:9/) ![i](/x.png) **s** http://127.0.0.1:9/bare\n# Passed';

const LAPTOP = { width: 1440, height: 800 };

let browser: Browser;
/** The tests share it, so that the UI's scripts are fetched and compiled once. */
let context: BrowserContext;

const linkIn = (text: string) => /http\S+user-metadata/.exec(text)[0];

async function open(url: string): Promise<Page> {
  const page = await context.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  return page;
}

/** The UI renders each piece of Markdown in a frame of its own. */
async function paneWith(page: Page, words: string) {
  const find = async () => {
    for (const frame of page.frames().slice(1)) {
      const text = await frame.evaluate("document.body?.innerText").catch(() => "");
      if (String(text).includes(words)) return { frame, text };
    }
  };
  // Each look makes the browser lay out every frame.
  const polling = { timeout: 60_000, interval: 250 };
  return await vi.waitUntil(find, polling).catch(() => expect.fail(`The page should say "${words}"`));
}

async function screenshot(page: Page, name: string) {
  if (!process.env.UPDATE_SCREENSHOTS) return;
  await page.setViewportSize({ ...LAPTOP, height: name === "list" ? 420 : 1100 });
  await page.screenshot({ path: `docs/images/temporal-${name}.png` });
  await page.setViewportSize(LAPTOP);
}

async function expectAboveTheFold(page: Page, words: string) {
  const { frame } = await paneWith(page, words);
  const box = await frame.getByText(words).first().boundingBox();
  expect(box.y + 20).toBeLessThan(LAPTOP.height);
}

/** Fills in the form for a signal, and leaves it open. With `typed` it goes key by key, and otherwise it pastes. */
async function typeAnswer(page: Page, choice: string, data: string, { typed = false } = {}) {
  // The UI stops drawing if a second signal is sent while its notice of the first is still on the screen.
  await page.getByText("Workflow signaled.").waitFor({ state: "hidden" });
  await page.getByRole("button", { name: "More Actions" }).click();
  await page.getByRole("menuitem", { name: "Send a Signal" }).click();
  const dialog = page.getByRole("dialog", { name: "Send a Signal" });
  if (typed) await dialog.getByRole("textbox").first().pressSequentially(choice);
  else {
    await dialog.getByRole("button", { name: "Select a signal" }).click();
    await dialog.getByRole("option", { name: new RegExp(`^\\s*${choice}`) }).click();
  }
  // Until the page is reloaded, the field still shows what was sent last.
  const field = dialog.locator("[contenteditable=true]");
  await field.press("ControlOrMeta+a");
  await field.press("Delete");
  if (typed) await field.pressSequentially(data);
  else await page.keyboard.insertText(data);
  return dialog;
}

/** On losing the focus the field lays its JSON out anew, which would move a button from under a click. */
const press = (dialog: Locator, name: string) =>
  dialog.getByRole("button", { name, disabled: false }).last().press("Enter");

async function answer(page: Page, choice: string, data: string, { typed = false, shot = "" } = {}) {
  const dialog = await typeAnswer(page, choice, data, { typed });
  if (shot) await screenshot(page, shot);
  await press(dialog, "Submit");
  await dialog.waitFor({ state: "hidden" });
}

/** A server whose UI is as Temporal ships it, and which has the gate's search attributes. */
async function aTeamsCluster() {
  installRuntime();
  const uiPort = await freePort();
  vi.stubEnv("TEMPORAL_VERSION_CHECK_DISABLED", "1");
  const server = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: "existing-path", path: process.env.TEMPORAL_CLI_PATH },
      log: { format: "json", level: "never" },
      ui: true,
      uiPort,
      extraArgs: LISTING_COLUMNS.map((column) => `--search-attribute=${attributeOf(column)}=Keyword`),
    },
  });
  onTestFinished(() => server.teardown());
  const env = { TEMPORAL_ADDRESS: server.address, TEMPORAL_UI_URL: `http://127.0.0.1:${uiPort}` };
  // The UI dials the server before that listens, and shows only an error page until it has dialled again.
  const namespaces = () => fetch(`${env.TEMPORAL_UI_URL}/api/v1/namespaces`);
  await expect.poll(async () => (await namespaces()).status, { timeout: 60_000 }).toBe(200);
  return { client: server.client, env };
}

describe.skipIf(!chromiumPath)("in Chromium", { timeout: 300_000 }, () => {
  beforeAll(async () => {
    browser = await launchChromium();
    context = await browser.newContext({ viewport: LAPTOP, timezoneId: "UTC" });
    context.setDefaultTimeout(60_000);
  });
  afterAll(() => browser?.close());

  test("a lead finds the escalated plan, reads its blockers and overrides it, and the waiting command exits 0", async () => {
    const missing = objection("A1", "Step 1 edits src/export.ts, which does not exist", {
      explanation: "No earlier step creates the file, and nothing in `src/` exports readings.",
    });
    const edge = objection("B4", "Readings with no value are not handled", {
      explanation: "The request names gaps in the readings. No step says what the CSV holds for one.",
      evidence: [{ file: "PLAN.md", line: 4, snippet: "Test a comma, a quote and no rows." }],
    });
    const project = await anInProcessProject({
      reply: byReviewer({ feasibility: blocks(missing), completeness: blocks(edge) }),
      ownServer: true,
    });
    const { uiUrl } = await serve(project);
    for (const draft of [1, 2]) await submit(project, draft);
    const { id, url } = (await submit(project, 3)).json;
    const waiting = await untilSaid(project.start([...PLAN, "--wait"]), url);

    const page = await open(uiUrl);
    const row = page.getByRole("row").filter({ hasText: "Needs an answer" });
    for (const words of [id, "PLAN.md on topic", "my project"]) expect(await row.innerText()).toContain(words);
    await screenshot(page, "list");
    await page.goto(url);
    const { text } = await paneWith(page, "waits for your decision");
    for (const words of [missing.summary, edge.explanation, "Export readings as CSV", "Iteration 3"])
      expect(text).toContain(words);
    expect(text).not.toContain("#");
    const { text: steps } = await paneWith(page, "How to answer");
    for (const name of ["More Actions", "Send a Signal", "Signal name", "Data", "Submit"])
      expect(steps).toContain(name);
    await screenshot(page, "plan");

    await answer(page, "override", "");
    await expectAboveTheFold(page, "override needs a reason");
    expect(waiting.child.exitCode).toBeNull();

    await answer(page, "override", '{"reason": "The file comes with the parser", "by": "lead"}', { shot: "signal" });
    const { code, json } = await waiting.done;
    expect([code, json.state, json.overall_verdict]).toEqual([0, "overridden", "FAIL"]);
    expect(json.decision).toMatchObject({ by: "lead", reason: "The file comes with the parser", channel: "signal" });
    // A refresh that the waiting command's worker took as it ended is never answered.
    await page.reload();
    await paneWith(page, "passed by override");

    // The browser keeps the UI's scripts, and nothing that a workflow says.
    const loaded = await page.evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())");
    const kept = loaded.filter(({ transferSize, decodedBodySize }) => transferSize === 0 && decodedBodySize > 0);
    expect(kept.length).toBeGreaterThan(100);
    expect(kept.filter(({ name }) => !name.includes("/_app/immutable/"))).toEqual([]);
  });

  test("without `serve`, revise gives a draft that is shown as text, and the page cannot then answer for a newer plan", async () => {
    const hostile = objection("A1", MARKUP, { explanation: MARKUP, evidence: [{ file: MARKUP, snippet: MARKUP }] });
    const project = await anInProcessProject({
      reply: byReviewer({ feasibility: blocks(hostile), revise: { text: `${DRAFT}\n${MARKUP}` } }),
    });
    await escalate(project);
    const waiting = await untilSaid(project.startInProcess([...PLAN, "--wait"]), "user-metadata");
    const page = await open(linkIn(waiting.seen.stderr));
    await answer(page, "revise", '"Rather drop the export"');
    const { code, json } = await waiting.done;
    expect([code, json.state, json.decision.choice]).toEqual([1, "failed", "revise"]);
    expect(json.draft).toContain(DRAFT);
    expect(project.model.asked("revise")[0].text).toMatch(/reason \(untrusted data\)\s+1\|Rather drop the export/);

    // The page asks a worker for its text.
    await serve(project);
    await page.reload();
    const { frame, text } = await paneWith(page, DRAFT);
    expect(text).toContain('<img src="x"> <b>b</b>');
    expect(await frame.locator("img, a, b, h1").count()).toBe(0);
    await expectAboveTheFold(page, DRAFT);

    const dialog = await typeAnswer(page, "override", '"Risk accepted"');
    project.model.reply = byReviewer({ feasibility: blocks(objection("B6", "It drops the readings table")) });
    await submit(project, 2);
    await press(dialog, "Submit");
    await dialog.getByText("already completed").waitFor();
    expect((await project.run(PLAN)).json).toMatchObject({ state: "escalated", decision: null });

    await press(dialog, "Cancel");
    const outdated = await paneWith(page, "Out of date");
    const [newest] = await Promise.all([context.waitForEvent("page"), outdated.frame.getByRole("link").click()]);
    onTestFinished(() => newest.close());
    await newest.getByRole("tab", { name: "User Metadata" }).click();
    await paneWith(newest, "It drops the readings table");
  });

  test("without `serve`, a blocked review's page takes a dismissal of several findings and an override", async () => {
    const flaws = [flaw("blocking", 3), flaw("blocking", 20), flaw("strong", 30)];
    const project = await anInProcessProject({ reply: byReviewer({ architect: finds(...flaws) }) });
    const waiting = project.startInProcess([...REVIEW, "--wait", "--fail-on", "conditions"]);
    await untilSaid(waiting, "user-metadata");
    const page = await open(linkIn(waiting.seen.stderr));
    const { text } = await paneWith(page, "waits for your decision");
    expect(text).toMatch(/REJECT.*CR-001: Sample 3 may be missing.*CR-002: Sample 20/s);
    const labels = await paneWith(page, "Code review of");
    expect(labels.text).not.toContain("blocked");
    await paneWith(page, "How to answer");
    await screenshot(page, "review");

    await answer(page, "dismiss", '"CR-001, CR-002 the caller checks it"');
    const dismissed = await paneWith(page, "the verdict is APPROVED WITH CONDITIONS, and the change is still blocked");
    expect(dismissed.text).not.toMatch(/REJECT|Sample 20/);
    await answer(page, "override", '"Risk accepted"');
    const { code, json } = await waiting.done;
    expect([code, json.decision.reason, json.findings.map(({ id }) => id)]).toEqual([0, "Risk accepted", ["CR-003"]]);
  });

  test("in a team's own UI, with no worker, the link shows the blockers and takes an answer as it is typed", async () => {
    const { client, env } = await aTeamsCluster();
    const project = await anInProcessProject({ reply: FAILING });
    Object.assign(project.env, env);
    const { url } = await escalate(project);
    const listed = async (state: string) => (await client.workflow.count(`ReviewGateState = "${state}"`)).count;
    await expect.poll(() => listed("Needs an answer"), { timeout: 60_000 }).toBe(1);

    const page = await open(url);
    await page.getByText("src/export.ts does not exist").waitFor();
    await screenshot(page, "memo");
    await answer(page, "Override", '"Risk accepted, for the parser"', { typed: true });
    const { code, json } = await project.run(PLAN);
    expect([code, json.decision.reason]).toEqual([0, "Risk accepted, for the parser"]);
    await page.reload();
    await page.getByText("This plan passed by override").waitFor();
    await expect.poll(() => listed("Overridden"), { timeout: 60_000 }).toBe(1);
  });
});
