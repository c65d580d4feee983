// What a command adds to the model's own time. The stand-in replies at once, so that is all that is measured.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { byReviewer } from "../test/support/model.mjs";
import { code, finds, flaw } from "../test/support/project.mjs";
import { inProject, measure, REVIEW, row, serve, typicalMs } from "./harness.mjs";
import { longLivedCallers } from "./long-lived-callers.mjs";

const PLAN =
  "# Export\n\n1. Add src/export.ts with toCsv(rows).\n2. Test quoting and empty input in test/export.test.ts.\n";

async function bareTemporal({ root }) {
  const workflowsPath = join(import.meta.dirname, "bare-workflow.mjs");
  const bundle = await bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger("ERROR") });
  const bundlePath = join(root, "bare.js");
  writeFileSync(bundlePath, bundle.code);
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TEMPORAL_CLI_PATH: process.env.TEMPORAL_CLI_PATH,
    TEMPORAL_VERSION_CHECK_DISABLED: "1",
  };
  const script = join(import.meta.dirname, "bare-temporal.mjs");
  return typicalMs(() => {
    const output = execFileSync(process.execPath, [script, bundlePath], { env, stdio: "pipe", encoding: "utf8" });
    const lastLine = output.trim().split("\n").at(-1);
    return { ms: Number(lastLine) };
  });
}

/** A hook runs each time that the agent stops, mostly with nothing new to review. */
async function unchangedHooks() {
  const reply = byReviewer({ architect: finds(flaw("blocking", 30)) });
  await inProject({ change: { "src/app.ts": code("level", 250) }, reply }, async (project) => {
    async function hook(name) {
      const input = JSON.stringify({ hook_event_name: name, session_id: "bench", prompt: "What does this do?" });
      const startedAt = performance.now();
      const { stderr } = await project.run(["hook", "claude"], { input });
      if (stderr) throw new Error(stderr);
      return { ms: performance.now() - startedAt };
    }
    const seconds = async (name) => (await typicalMs(() => hook(name), { cold: true })) / 1000;
    await hook("Stop");
    row("The Stop hook, on an unchanged blocked change", await seconds("Stop"), "s", 0.5);
    row("The prompt hook", await seconds("UserPromptSubmit"), "s", 0.5);
  });
}

export async function time() {
  await inProject({ change: { "src/app.ts": code("level", 250) } }, async (project) => {
    const seconds = async (args, options) => (await typicalMs(() => measure(project, args), options)) / 1000;
    row("A bare Temporal server, worker and workflow", (await bareTemporal(project)) / 1000, "s");
    row("The first review in a new state folder", (await measure(project)).ms / 1000, "s", 2);
    row("A cold review", await seconds([...REVIEW, "--fresh"], { cold: true }), "s", 2);
    row("--help", await seconds(["--help"]), "s", 0.15);
    row("--dry-run", await seconds([...REVIEW, "--dry-run"]), "s", 0.6);
    row("A stored pass", await seconds(REVIEW), "s", 0.6);
    row("show", await seconds(["show"]), "s");
    row("status, cold", await seconds(["status"], { cold: true }), "s");
    await serve(project);
    row("A review with serve running", await seconds([...REVIEW, "--fresh"]), "s", 1);
    let draft = 0;
    const plan = () => {
      project.write({ "PLAN.md": `${PLAN}${draft++}` });
      return measure(project, ["plan", "PLAN.md", "--request", "Export CSV"]);
    };
    row("A plan with serve running", (await typicalMs(plan)) / 1000, "s");
  });
  await longLivedCallers();
  await unchangedHooks();
}
