// Runs once, before any test.
import { rmSync } from "node:fs";
import { findTemporal } from "../../src/worker/server/binary.ts";
import { quickTemporal } from "./quick-temporal.ts";
import { createTemporaryFolder } from "./temporary-folder.ts";

/** No test may reach a real model or cluster, or take this machine for a CI job, whatever the shell has set. */
const UNSAFE_VARIABLE = /^(ANTHROPIC_|OPENAI_|GITHUB_|GITLAB_|GITEA_|FORGEJO_|CI_|REVIEW_GATE_|TEMPORAL_(?!CLI_PATH))/;

export async function setup() {
  for (const name of Object.keys(process.env)) {
    if (UNSAFE_VARIABLE.test(name)) delete process.env[name];
  }

  // Every test's files go into this folder, so those that outlive their test are removed too.
  const folder = createTemporaryFolder();
  process.env.TMPDIR = folder;
  process.env.TEMPORAL_CLI_PATH = quickTemporal(await findTemporal(process.env, console.error), folder);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
}
