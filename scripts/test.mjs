import { inProject, setUp } from "./set-up.mjs";

setUp();
process.chdir(inProject());
process.argv.splice(2, 0, "run");
await import("../node_modules/vitest/vitest.mjs");
