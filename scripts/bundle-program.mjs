// The command and its libraries as one script. Loading them from some two thousand files takes five times as long.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { build } from "esbuild";

/** Packages that only some runs load, and those that only Temporal's own bundler needs. */
const EXTERNAL = [
  "@anthropic-ai/bedrock-sdk",
  "@anthropic-ai/vertex-sdk",
  "@aws-sdk/credential-providers",
  "@modelcontextprotocol/server",
  "@smithy/fetch-http-handler",
  "openai",
  "undici",
  "webpack",
  "memfs",
  "unionfs",
];

/** Loading these at build time puts them in V8's cache. */
const PRELOADED = [
  "./src/client/session.ts",
  "./src/worker/temporal.ts",
  "./src/worker/runs.ts",
  "./src/client/commands/review.ts",
  "./src/client/commands/plan.ts",
  "./src/client/commands/hook.ts",
  "./src/client/agents/claude/prompt.ts",
  "./src/client/agents/claude/stop.ts",
  "./src/worker/waiting/questions.ts",
  "./src/worker/waiting/plan-loop.ts",
  "./src/report/terminal/report.ts",
  "@anthropic-ai/sdk",
];

/** Temporal's name for the script of its workflows' thread. Our bundle of it has the same name. */
export const THREAD_SCRIPT = "workflow-worker-thread";

const withSlashes = (path) => path.replaceAll("\\", "/");

/** The folder of the package that a file is in, such as `node_modules/@scope/name`. Our own files have none. */
const packageOf = (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(withSlashes(path))?.[0];

/** Temporal finds its native code and its threads' scripts beside its own files, so those are the installed ones. */
const installedTemporalFiles = {
  name: "installed-temporal-files",
  setup(builder) {
    builder.onLoad({ filter: /@temporalio.(worker|core-bridge).*\.js$/ }, ({ path }) => {
      const root = packageOf(path);
      const packageName = root.split("node_modules/").at(-1);
      const folder = posix.join(packageName, withSlashes(relative(root, dirname(path))));
      const contents = readFileSync(path, "utf8")
        .replace(`require.resolve('./${THREAD_SCRIPT}')`, `require.resolve("./${THREAD_SCRIPT}.cjs")`)
        .replace(/require\.resolve\('\.\/([^']+)'\)/g, (_, name) => `require.resolve("${folder}/${name}")`)
        .replace(/require\('\.\/(releases\/[^']+)'\)/g, (_, name) => `require("${folder}/${name}")`);
      return { contents };
    });
    builder.onResolve({ filter: /\.node$/ }, ({ path }) => ({ path, external: true }));
  },
};

/** Every command that connects builds all of Temporal's message types. Those of its Cloud's admin API are never used. */
const withoutCloudMessages = {
  name: "without-cloud-messages",
  setup(builder) {
    builder.onLoad({ filter: /@temporalio.proto.protos.json-module\.js$/ }, ({ path }) => {
      const [, before, json, after] = /^(.*\.addJSON\()(\{.*\})(\);.*)$/s.exec(readFileSync(path, "utf8"));
      const messages = JSON.parse(json);
      delete messages.temporal.nested.api.nested.cloud;
      // As an object literal, the types would be rebuilt from V8's cache by every command, even one that never connects.
      const asText = JSON.stringify(JSON.stringify(messages));
      return { contents: `${before}JSON.parse(${asText})${after}` };
    });
  },
};

/** Takes the place of one of protobufjs's code generators, and calls that only when its function is first needed. */
function lazily(generate) {
  return (type) => (scope) => {
    let generated;
    return function (...args) {
      generated ??= generate(type)(scope);
      return generated.apply(this, args);
    };
  };
}

/** When a message type is first used, protobufjs generates five functions for it. A command calls one or two of them. */
const lazyMessageCode = {
  name: "lazy-message-code",
  setup(builder) {
    builder.onLoad({ filter: /protobufjs.src.type\.js$/ }, ({ path }) => {
      const generatorCall = /\b(encoder|decoder|verifier|converter\.(?:from|to)Object)\(this\)/g;
      return { contents: `${readFileSync(path, "utf8").replace(generatorCall, "lazily($1)(this)")}\n${lazily}` };
    });
  },
};

function noticeOf(root) {
  const { name, version, license } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const files = readdirSync(root).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(root, file), "utf8"));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

export function licensesOf(inputs) {
  const roots = [...new Set(inputs.map(packageOf))].filter(Boolean).sort();
  return roots.map(noticeOf).join(`\n${"-".repeat(80)}\n`);
}

/** Node reads a script faster when it is all ASCII, because nothing has to be decoded. */
const escapeNonAscii = (code) =>
  code.replace(/[^\0-~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

async function bundle(contents) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true,
    write: false,
    metafile: true,
    format: "cjs",
    platform: "node",
    target: "node20",
    minifyWhitespace: true,
    lineLimit: 200,
    legalComments: "none",
    logOverride: { "require-resolve-not-external": "silent" },
    external: EXTERNAL,
    // Its default build hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    plugins: [installedTemporalFiles, withoutCloudMessages, lazyMessageCode],
    define: { "import.meta.url": "__filename" },
    // A script that is loaded with cached code has no `import()`.
    supported: { "dynamic-import": false },
  });
  return { code: escapeNonAscii(outputFiles[0].text), inputs: Object.keys(metafile.inputs) };
}

/** The script of the thread that runs workflows in a long-lived process. */
export const bundleWorkflowThread = () => bundle(`import "@temporalio/worker/lib/workflow/${THREAD_SCRIPT}";`);

export async function bundleProgram() {
  const preloads = PRELOADED.map((name) => `import("${name}")`).join(", ");
  const { code, inputs } = await bundle(
    `export { main, loadCalls } from "./src/client/main.ts"; export const preload = () => Promise.all([${preloads}]);`,
  );
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 16);
  return {
    hash,
    inputs,
    code: `//${hash}\n(function (module, require, __filename, __dirname) {${code}\n})`,
  };
}
