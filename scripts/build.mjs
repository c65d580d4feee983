import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { build } from "esbuild";

const [program, workflows] = await Promise.all([
  build({
    entryPoints: { cli: "src/client/cli.ts", keeper: "src/worker/server/keeper.ts" },
    outdir: "dist",
    write: false,
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node20",
  }),
  bundleWorkflowCode({
    workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
    payloadConverterPath: `${process.cwd()}/src/workflows/payload-converter.ts`,
    logger: new DefaultLogger("WARN"),
  }),
]);

// Each file is replaced whole, and the entry last, so that a command or a test that is running is not disturbed.
const files = new Map([
  ["workflows.js", workflows.code],
  ...program.outputFiles.toReversed().map(({ path, text }) => [basename(path), text]),
]);
mkdirSync("dist", { recursive: true });
for (const [name, text] of files) {
  writeFileSync(`dist/${name}.${process.pid}`, text, { mode: name === "cli.js" ? 0o755 : 0o644 });
  renameSync(`dist/${name}.${process.pid}`, `dist/${name}`);
}
if (!process.argv.includes("--keep")) {
  for (const name of readdirSync("dist")) if (!files.has(name)) rmSync(`dist/${name}`, { recursive: true });
}
