// Builds dist/: the command, the supervisor of the embedded server, the workflows and the typed client.

import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { bundleWorkflowCode, DefaultLogger } from "@temporalio/worker";
import { build, transform } from "esbuild";
import { bundleProgram, bundleWorkflowThread, licensesOf, THREAD_SCRIPT } from "./bundle-program.mjs";
import { trainCodeCache } from "./code-cache.mjs";

const written = new Set(["types"]);

/** A file is replaced whole, so that a command that starts meanwhile is not disturbed. */
function emit(name, content, mode = 0o644) {
  const temporary = `dist/.${name}.${process.pid}`;
  writeFileSync(temporary, content, { mode });
  renameSync(temporary, `dist/${name}`);
  written.add(name);
}

/** Our own code as one ES module. It imports its libraries from node_modules. */
async function bundleModule(entry) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    packages: "external",
    format: "esm",
    platform: "node",
    target: "node20",
  });
  return outputFiles[0].text;
}

/** A worker parses the bundle and its source map each time that it starts, so the map is an empty one. */
async function bundleWorkflows() {
  const { code } = await bundleWorkflowCode({
    workflowsPath: resolve("src/workflows/index.ts"),
    payloadConverterPath: resolve("src/workflows/payload-converter.ts"),
    workflowInterceptorModules: [resolve("src/workflows/interceptors.ts")],
    logger: new DefaultLogger("WARN"),
  });
  const body = code.slice(0, code.lastIndexOf("//# sourceMappingURL="));
  const openingComments = body.match(/^(\/[/*].*\n)*/)[0];
  const compact = await transform(body, { minifyWhitespace: true, lineLimit: 200, legalComments: "none" });
  const emptyMap = { version: 3, file: "workflows.js", sources: [], names: [], mappings: "" };
  const mapComment = `//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(emptyMap))}\n`;
  return openingComments + compact.code + mapComment;
}

function emitTypes() {
  return promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json"]);
}

/** The source-map library, which Temporal uses, reads this file from the folder of the script that it is in. */
function readMappingsWasm(inputs) {
  const reader = inputs.find((path) => path.endsWith("read-wasm.js"));
  return readFileSync(reader.replace("read-wasm.js", "mappings.wasm"));
}

/** A name that starts with a dot is a file that another build is still writing. */
function removeStaleFiles() {
  const stale = readdirSync("dist").filter((name) => !written.has(name) && !name.startsWith("."));
  for (const name of stale) rmSync(`dist/${name}`, { recursive: true, force: true });
}

mkdirSync("dist", { recursive: true });
const [program, thread, loader] = await Promise.all([
  bundleProgram(),
  bundleWorkflowThread(),
  bundleModule("src/client/bundle.ts"),
  bundleWorkflows().then((code) => emit("workflows.js", code)),
  bundleModule("src/client/index.ts").then((code) => emit("index.js", code)),
  bundleModule("src/worker/server/supervisor.ts").then((code) => emit("supervisor.js", code)),
  emitTypes(),
]);
emit("main.cjs", program.code);
emit(`${THREAD_SCRIPT}.cjs`, thread.code);
emit("mappings.wasm", readMappingsWasm(program.inputs));
// For the jobs that `init` writes. npm leaves package-lock.json out of a tarball.
emit("lockfile.json", readFileSync("package-lock.json"));
emit("THIRD-PARTY-LICENSES", licensesOf([...program.inputs, ...thread.inputs]));
trainCodeCache(loader, (cache) => emit(`main.${program.hash}.cache`, cache));
emit("cli.js", await bundleModule("src/client/cli.ts"), 0o755);
removeStaleFiles();
