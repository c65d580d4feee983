// The order in which Vitest starts the test files.
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These spend most of their time waiting for Temporal or for a fleet. Run together, they would leave the cores idle. */
const MOSTLY_WAITING = [
  "client/fleet.e2e.test.ts",
  "worker/server.e2e.test.ts",
  "client/remote-review.e2e.test.ts",
  "client/remote-audit.e2e.test.ts",
];

/** Vitest's own order, with the files that mostly wait spread evenly among the other end-to-end files. */
export class Sequencer extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const waiting = MOSTLY_WAITING.flatMap((name) => files.filter(({ moduleId }) => moduleId.endsWith(name)));
    const sorted = await super.sort(files.filter((file) => !waiting.includes(file)));
    // Vitest starts the projects in the order of their names, so these come first.
    const endToEnd = files.filter(({ project }) => project.name === "end-to-end");
    const gap = Math.ceil(endToEnd.length / waiting.length);
    for (const [index, file] of waiting.entries()) sorted.splice(index * gap, 0, file);
    return sorted;
  }
}
