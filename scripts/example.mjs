// What `npm start` does without arguments: it reviews one of the examples in a scratch repository.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel } from "../test/support/model.mjs";
import { createExampleRepository } from "./example-repository.mjs";
import { inProject, setUp } from "./set-up.mjs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const without = (pattern, env) => Object.fromEntries(Object.entries(env).filter(([name]) => !pattern.test(name)));

/** A stand-in for the model, which gives the example's written replies. */
async function startStandIn(example) {
  const replies = readJson(join(example, "replies.json"));
  const replyTo = ({ turn }) => replies[turn];
  const model = await startModel(replyTo);
  model.secondRound = replyTo;
  return model;
}

/** Written replies are not a real review, so they are kept out of the user's state folder and Temporal cluster. */
const standInEnv = (model, scratch) => ({
  ...without(/^(ANTHROPIC_|REVIEW_GATE_|TEMPORAL_(?!CLI_PATH))/, process.env),
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: "key-for-the-stand-in",
  REVIEW_GATE_HOME: join(scratch, "state"),
});

async function runGate(args, env) {
  const gate = spawn(process.execPath, [inProject("dist/cli.js"), ...args], {
    // The example is not the pull request of a CI job that runs it.
    env: without(/^(GIT_|GITHUB_|GITLAB_|CI_)/, env),
    stdio: "inherit",
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => gate.kill(signal));
  const [code] = await once(gate, "exit");
  return code ?? 2;
}

/** Returns the exit code: 0 once there is a verdict, whichever it is. */
export async function reviewExample(name) {
  const live = Boolean(process.env.ANTHROPIC_API_KEY?.trim() || process.env.ANTHROPIC_AUTH_TOKEN?.trim());
  console.log(
    live
      ? `Reviewing examples/${name} with the model.`
      : "No ANTHROPIC_API_KEY is set, so no model is asked and nothing is charged.\n" +
          `The replies come from examples/${name}/replies.json; the rest is real.`,
  );
  setUp();

  const example = inProject("examples", name);
  const model = live ? null : await startStandIn(example);
  const scratch = mkdtempSync(join(tmpdir(), "review-gate-"));
  try {
    const dir = join(scratch, name);
    const records = join(scratch, "records");
    createExampleRepository(example, dir);
    const env = model
      ? standInEnv(model, scratch)
      : { ...process.env, REVIEW_GATE_HOME: inProject("node_modules/.cache/review-gate") };
    const code = await runGate(["review", "-C", dir, "--base", "main", "--run-dir", records], env);

    const report = join(records, "report.json");
    const { verdict, outcome } = existsSync(report) ? readJson(report) : {};
    if (!verdict) {
      console.error(`\nThe gate exited with ${code}, and gave no verdict.`);
      return code || 2;
    }
    console.log(`\nThe gate exited with ${code} (${outcome}).`);
    console.log("To review a change of your own: npm start -- review -C path/to/repository");
    return 0;
  } finally {
    await model?.close();
    // The embedded server outlives the command by a moment.
    await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}
