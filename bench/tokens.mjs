// Input tokens, as the stand-in bills them. The baseline is the same reviewers' requests with no cache and no warm-up.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { byReviewer, PASS } from "../test/support/model.mjs";
import { code, eventually, finds, flaw } from "../test/support/project.mjs";
import { wholeInput } from "../test/support/prompt-cache.mjs";
import { files, inProject, measure, median, REVIEW, row } from "./harness.mjs";

const ROOT = join(import.meta.dirname, "..");
const TWENTY = { ...files(19, 100), "src/app.ts": code("level", 100) };

const fanOut = ({ model }) =>
  model.requests.reduce((total, { warmUp, usage }) => total + (warmUp ? 0 : wholeInput(usage)), 0);

async function firstPass(name, options, most) {
  await inProject(options, async (project) => {
    row(name, (await measure(project)).billed, "tokens", most);
    row("  the uncached fan-out", fanOut(project), "tokens");
  });
}

/** Ten files with 25 changed lines each, which with their context make 15 KB of diff. */
function ordinary() {
  const line = (n, name) => `  const ${name}${n} = await store.read(keys[${n}]);\n`;
  const text = (name) => Array.from({ length: 120 }, (_, n) => line(n, n >= 40 && n < 52 ? name : "item")).join("");
  const paths = Array.from({ length: 10 }, (_, i) => `src/store${i}.ts`);
  return {
    base: Object.fromEntries(paths.map((path) => [path, text("entry")])),
    change: Object.fromEntries(
      paths.map((path) => [path, text("record").replace(line(52, "item"), `${line(52, "item")}  check(keys);\n`)]),
    ),
  };
}

async function repeats() {
  await inProject({ change: TWENTY }, async (project) => {
    await measure(project);
    row("The same change again", (await measure(project)).billed, "tokens", 0);
    project.git("switch", "--quiet", "main");
    project.commit({ "src/elsewhere.ts": "export {};\n" });
    project.git("rebase", "--quiet", "main", "topic");
    row("The same change, rebased", (await measure(project)).billed, "tokens", 0);
  });
}

async function fixPass(severity, most) {
  await inProject({ change: TWENTY, reply: byReviewer({ architect: finds(flaw(severity, 50)) }) }, async (project) => {
    const first = await measure(project, REVIEW, severity === "blocking" ? 1 : 0);
    project.commit({ "src/app.ts": `${code("level", 100)}export const checked = samples.length > 0;\n` });
    project.model.reply = byReviewer({
      architect: { submit: { verdict: "pass", prior: [{ id: "CR-001", status: "resolved" }] } },
    });
    row(`The fix pass after a ${severity} finding`, (100 * (await measure(project)).billed) / first.billed, "%", most);
  });
}

async function afterKill() {
  const reading = (last) =>
    byReviewer({
      architect: ({ turn }) => (turn < 3 ? { tools: [["read_file", { path: `src/part${turn}/m${turn}.ts` }]] } : last),
    });
  await inProject({ change: TWENTY, reply: reading({ hang: true }) }, async (project) => {
    const { child, done, seen } = project.start(REVIEW);
    await eventually(
      () => project.model.asked("architect").length === 4 && seen.stderr.match(/: done/g)?.length === 5,
      "the last turn",
    );
    child.kill("SIGKILL");
    await done;
    project.model.reply = reading(PASS);
    await measure(project);
    row("Requests after kill -9, with one of nine turns unfinished", project.model.requests.length, "", 1);
  });
}

/** This project's own commits of an ordinary size, each reviewed against its parent. */
async function history() {
  const git = (...args) => execFileSync("git", args, { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 28 });
  const commits = git("rev-list", "--min-parents=1", "--max-parents=1", "--max-count=200", "HEAD", "--", "src")
    .split("\n")
    .filter(Boolean)
    .map((id) => ({ id, bytes: git("diff", `${id}^`, id, "--", ":!package-lock.json").length }))
    .filter(({ bytes }) => bytes > 4000 && bytes < 30_000)
    .slice(0, 12);
  if (commits.length === 0) return console.log("  This checkout has no history to review.");
  await inProject({}, async (project) => {
    project.git("fetch", "--quiet", ROOT, "HEAD");
    const runs = [];
    for (const { id } of commits) {
      const { billed } = await measure(project, ["review", "--base", `${id}^`, "--head", id, "--fail-on", "never"]);
      runs.push({ billed, fanOut: fanOut(project) });
    }
    const mean = (values) => values.reduce((a, b) => a + b) / values.length;
    row(
      `${commits.length} of this project's commits, mean diff ${(mean(commits.map(({ bytes }) => bytes)) / 1000).toFixed(1)} KB: mean`,
      mean(runs.map(({ billed }) => billed)),
      "tokens",
    );
    row("  median", median(runs.map(({ billed }) => billed)), "tokens");
    row("  the uncached fan-out, mean", mean(runs.map((run) => run.fanOut)), "tokens");
  });
}

export async function tokens() {
  await firstPass("20 files, 2,000 lines, six reviewers", { change: TWENTY }, 85_000);
  await firstPass("200 files, 20,000 lines", { change: files(200, 100) }, 850_000);
  await firstPass("An ordinary pull request: 250 lines, 15 KB of diff", ordinary(), 16_000);
  await history();
  await repeats();
  await fixPass("strong", 10);
  await fixPass("blocking", 25);
  await afterKill();
}
