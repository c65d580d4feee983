// Installs and builds whatever is missing or stale. It runs before `npm ci` has, so it imports nothing but Node.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const inProject = (...path) => join(fileURLToPath(new URL("..", import.meta.url)), ...path);

// npm writes this last, so an interrupted install has none.
const INSTALLED = "node_modules/.package-lock.json";

const packagesIn = (lockfile) => JSON.parse(readFileSync(inProject(lockfile), "utf8")).packages;
const modified = (path) => statSync(inProject(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function isInstalled() {
  if (!existsSync(inProject(INSTALLED))) return false;
  const installed = packagesIn(INSTALLED);
  return Object.entries(packagesIn("package-lock.json")).every(([path, { version, optional }]) => {
    if (path in installed) return installed[path].version === version;
    const isThisPackage = path === "";
    return isThisPackage || optional;
  });
}

function isBuilt() {
  const sources = readdirSync(inProject("src"), { recursive: true }).map((name) => join("src", name));
  const builtAt = Math.min(...["cli", "supervisor", "workflows"].map((name) => modified(`dist/${name}.js`)));
  const manifests = ["package.json", "package-lock.json", INSTALLED];
  const scripts = ["build", "bundle-program", "code-cache", "example-repository"].map((name) => `scripts/${name}.mjs`);
  const inputs = [...sources, "src", ...scripts, ...manifests];
  return inputs.every((path) => modified(path) < builtAt);
}

/** A step writes only to standard error, because standard input and output belong to the command that follows. */
function step(title, program, ...args) {
  console.error(`${title}...`);
  const { status, error } = spawnSync(program, args, { cwd: inProject(), stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`${title} failed: ${error?.message ?? "see the output above"}.`);
  // To the gate's callers, 1 would mean that findings block the change.
  process.exit(2);
}

export function setUp() {
  if (!isInstalled())
    step("Installing dependencies", "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
  if (!isBuilt()) step("Building", process.execPath, "scripts/build.mjs");
}
