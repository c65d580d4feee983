// Usage: npm run bench [-- tokens|time|scale]. It exits 1 if a figure is over its target.
import { spawnSync } from "node:child_process";
import { cpus, loadavg } from "node:os";
import { setUp } from "../scripts/set-up.mjs";

setUp();
const { buildSync } = await import("esbuild");
const [finder] = buildSync({
  stdin: {
    contents:
      'import { findTemporal } from "./src/worker/server/binary.ts"; console.log(await findTemporal(process.env, console.error));',
    resolveDir: ".",
  },
  ...{ bundle: true, write: false, packages: "external", format: "esm", platform: "node" },
}).outputFiles;
const found = spawnSync(process.execPath, ["--input-type=module"], {
  input: finder.text,
  encoding: "utf8",
  stdio: ["pipe", "pipe", "inherit"],
});
process.env.TEMPORAL_CLI_PATH = found.stdout.trim();

console.log(`Node ${process.version}, ${cpus().length} cores (${cpus()[0].model}), load ${loadavg()[0].toFixed(2)}`);
for (const part of process.argv.length > 2 ? process.argv.slice(2) : ["tokens", "time", "scale"]) {
  console.log(`\n${part}`);
  await (await import(`./${part}.mjs`))[part]();
}
