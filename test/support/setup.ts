import { findTemporal } from "../../src/worker/server/binary.ts";

/** No test may reach a real model or cluster, or take this machine for a CI job, whatever the shell has set. */
export async function setup() {
  for (const name of Object.keys(process.env)) {
    if (/^(ANTHROPIC_|OPENAI_|GITHUB_|GITLAB_|CI_|REVIEW_GATE_|TEMPORAL_(?!CLI_PATH))/.test(name))
      delete process.env[name];
  }
  process.env.TEMPORAL_CLI_PATH = await findTemporal(process.env, console.error);
}
