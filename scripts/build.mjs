import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/client/cli.ts", keeper: "src/worker/server/keeper.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  packages: "external",
  format: "esm",
  platform: "node",
  target: "node20",
});
chmodSync("dist/cli.js", 0o755);

const { code } = await bundleWorkflowCode({
  workflowsPath: `${process.cwd()}/src/workflows/index.ts`,
  logger: new DefaultLogger("WARN"),
});
writeFileSync("dist/workflows.js", code);
