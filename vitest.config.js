import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { Sequencer } from "./test/support/sequencer.ts";

const END_TO_END = ["test/**/*.e2e.test.ts"];
const WORKFLOW = ["test/workflows/**/*.test.ts", "test/**/*.workflow.test.ts"];

const project = (name, include, exclude) => ({
  test: {
    name,
    include,
    exclude,
    setupFiles: "test/support/setup-file.ts",
    // Loading the source again for each file would take longer than most files' tests.
    isolate: false,
    // A worker's heap grows past V8's first limits at once, and code that one test used is used again by the next.
    // Every core is busy, so more threads for collecting garbage only add work.
    execArgv: ["--initial-old-space-size=1024", "--no-flush-bytecode", "--single-threaded-gc"],
    // The compiled source is kept from one run to the next.
    experimental: { fsModuleCache: true },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: "test/support/setup.ts",
    reporters: ["default", "./test/support/skips.ts"],
    // Some tests only wait for one of Temporal's time-outs. The extra workers keep their cores busy.
    maxWorkers: availableParallelism() + 2,
    sequence: { sequencer: Sequencer },
    projects: [
      project("unit", ["test/**/*.test.ts"], [...WORKFLOW, ...END_TO_END]),
      project("workflow", WORKFLOW, END_TO_END),
      project("end-to-end", END_TO_END, []),
    ],
  },
});
