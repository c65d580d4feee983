// A scratch repository with its own state folder and model stand-in, and the built command to run in it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.mjs";
import { runInShellSync } from "./shell.mjs";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

export const REVIEW = ["review", "--base", "main", "--format", "json"];

export const codeLine = (name, n) =>
  `export const ${name}${n} = clamp(samples[${n}] * gain, ${(n * 53) % 97}, ceiling);`;

export const code = (name, lines) => Array.from({ length: lines }, (_, i) => `${codeLine(name, i + 1)}\n`).join("");

/** A reviewer's finding on a line of the default change. */
export const flaw = (severity, line, more) => ({
  severity,
  category: "correctness",
  file: "src/app.ts",
  line,
  quote: codeLine("level", line),
  title: `Sample ${line} may be missing`,
  evidence: "With no samples the level is NaN.",
  ...more,
});

export const finds = (...findings) => ({ submit: { verdict: "needs_work", findings } });

/** Polls, less often as time passes, until the condition gives a truthy value. Returns that value. */
export async function eventually(condition, what = "a condition", seconds = 90) {
  const deadline = Date.now() + seconds * 1000;
  for (let pauseMs = 20; Date.now() < deadline; pauseMs = Math.min(pauseMs * 1.25, 200)) {
    const value = await condition();
    if (value) return value;
    await sleep(pauseMs);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}

/** A finished command's exit code and output. Its `json` is parsed from the output when it is read. */
export function commandResult(code, { stdout, stderr }) {
  function parse() {
    if (!stdout) throw new Error(`The command printed nothing, and exited with ${code}:\n${stderr}`);
    return JSON.parse(stdout);
  }
  return Object.defineProperty({ code, stdout, stderr }, "json", { get: parse });
}

function variablesFor(root, model, depth) {
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TEMPORAL_CLI_PATH: process.env.TEMPORAL_CLI_PATH,
    REVIEW_GATE_HOME: join(root, "state"),
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "key-for-the-stand-in",
    // A test that adds a dependency must not reach a real registry.
    NPM_CONFIG_REGISTRY: "http://127.0.0.1:9/",
    NPM_CONFIG_GLOBALCONFIG: devNull,
    PIP_INDEX_URL: "http://127.0.0.1:9/simple",
    PIP_CONFIG_FILE: devNull,
  };
  if (depth) env.REVIEW_GATE_DEPTH = depth;
  return env;
}

const GIT_CONFIG = `[user]
name = tester
email = tester@example.com
[gc]
auto = 0
[maintenance]
auto = false
`;

const DEFAULT_CHANGE = { "src/app.ts": code("level", 40) };

/** Most tests start from a repository that an earlier one had. Writing out a copy is much cheaper than running git again. */
const repositories = new Map();

/** A repository with more text than this is seldom made twice. */
const MAX_COPIED_CHARS = 20_000;

/** Git puts over a dozen of these into each new repository, and never runs them. */
const isSampleHook = ({ parentPath, name }) => parentPath.endsWith(join(".git", "hooks")) && name.endsWith(".sample");

/** Each path under the folder, with its content. A folder has none. */
function readTree(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !isSampleHook(entry));
  return entries.map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return { path: relative(folder, path), content: entry.isFile() ? readFileSync(path) : null };
  });
}

function writeTree(folder, entries) {
  for (const { path, content } of entries) {
    if (content) writeFileSync(join(folder, path), content);
    else mkdirSync(join(folder, path));
  }
}

/** `base` is committed on main, and `change` on the branch topic. A null deletes a file. */
export async function openProject({ base, change = DEFAULT_CHANGE, reply, init = [], depth } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "review-gate-")));
  const dir = join(root, "my project");
  const model = await startModel(reply);
  const children = new Set();
  const env = variablesFor(root, model, depth);
  writeFileSync(join(root, ".gitconfig"), GIT_CONFIG);

  function git(...args) {
    const { exitCode, stdout, stderr } = runInShellSync(["git", ...args], { cwd: dir, env });
    if (exitCode !== 0) throw new Error(`git ${args.join(" ")} failed:\n${stderr}`);
    return stdout.toString().trim();
  }

  /** The commit of HEAD or of a full ref name. Reading git's file is much cheaper than starting git. */
  function commitOf(ref) {
    const read = (name) => readFileSync(join(dir, ".git", name), "utf8").trim();
    try {
      const content = read(ref);
      return content.startsWith("ref: ") ? read(content.slice("ref: ".length)) : content;
    } catch {
      // The ref has been packed.
      return git("rev-parse", ref);
    }
  }

  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(dir, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path);
      else writeFileSync(path, content);
    }
  }

  function commit(files = {}, message = "Edit") {
    write(files);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", message);
    return commitOf("HEAD");
  }

  /** Commits the files on main, and rebases topic onto that commit. */
  function rebase(files) {
    git("switch", "--quiet", "main");
    commit(files);
    git("rebase", "--quiet", "main", "topic");
  }

  /** Starts the built command. `seen` is its output so far, and `done` gives its result. */
  function start(args, { cwd = dir, env: more, input = "", node = [] } = {}) {
    const child = spawn(process.execPath, [...node, CLI, ...args], { cwd, env: { ...env, ...more } });
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        seen[name] += text;
      });
    }
    // A command may end without reading its input.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
    children.add(child);
    const done = once(child, "close").then(([code]) => {
      children.delete(child);
      return commandResult(code, seen);
    });
    return { child, seen, done, hasEnded: () => child.exitCode !== null };
  }

  const run = (args, options) => start(args, options).done;

  async function close() {
    const killed = [...children].filter((child) => child.kill("SIGKILL"));
    await Promise.all(killed.map((child) => once(child, "exit")));
    await model.close();
    await rm(root, { recursive: true, force: true, maxRetries: 10 });
  }

  function createRepository() {
    git("init", "--quiet", "--initial-branch=main", ...init);
    commit({ "README.md": "# Meter\n", ...base }, "Begin");
    git("switch", "--quiet", "--create", "topic");
    if (change) commit(change);
  }

  mkdirSync(dir);
  const key = JSON.stringify([base, change, init]);
  if (repositories.has(key)) {
    writeTree(dir, repositories.get(key));
  } else {
    createRepository();
    if (key.length < MAX_COPIED_CHARS) repositories.set(key, readTree(dir));
  }
  return {
    root,
    dir,
    home: env.REVIEW_GATE_HOME,
    env,
    model,
    git,
    commitOf,
    write,
    commit,
    rebase,
    start,
    run,
    review: (...args) => run([...REVIEW, ...args]),
    close,
  };
}
