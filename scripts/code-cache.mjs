// V8's code cache for dist/main.cjs. It holds only the functions that have run, so the build first has the program review
// an example, in the two ways that need neither a model nor Temporal.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createExampleRepository } from "./example-repository.mjs";
import { inProject } from "./set-up.mjs";

const REVIEW_MODES = ["--dry-run", "--checks-only"];

/** Runs the command as dist/cli.js does, and writes the cache to a file when it exits. */
const trainingScript = (loader, args, cacheFile) => `${loader}
import { writeFileSync as writeCache } from "node:fs";
const { exports, script } = loadBundle();
await exports.preload();
process.on("exit", () => writeCache(${JSON.stringify(cacheFile)}, script.createCachedData()));
process.argv = ${JSON.stringify(["node", "review-gate", ...args])};
await exports.main();`;

/** `loader` is the code of `loadBundle`. Each run starts from the cache that the one before it has saved. */
export function trainCodeCache(loader, save) {
  const home = mkdtempSync(join(tmpdir(), "review-gate-build-"));
  const repository = join(home, "repository");
  const cacheFile = join(home, "code-cache");
  // Nothing of the builder's is read: no key, no settings and no state.
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" };
  try {
    createExampleRepository(inProject("examples", "notes-service"), repository);
    for (const mode of REVIEW_MODES) {
      const input = trainingScript(loader, ["-C", repository, "review", "--base", "main", mode], cacheFile);
      execFileSync(process.execPath, ["--input-type=module"], { input, env, stdio: "pipe" });
      save(readFileSync(cacheFile));
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}
