import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { viewsIn } from "../../src/activities/change/view.ts";
import { pullRequestOf } from "../../src/activities/git/ci.ts";
import { openRepository } from "../../src/activities/git/repository.ts";
import { takeSnapshot } from "../../src/activities/git/snapshot.ts";
import { LIMITS } from "../../src/gate/limits.ts";
import { aProject } from "./fixtures.ts";

/** A project whose changes are read in this process. Unless `change` is given, its branch starts with no commits. */
export async function aRepository(options = {}) {
  const project = await aProject({ change: null, ...options });
  const { home, dir, root } = project;

  /** Takes a snapshot and opens it. The result has the fields of the selection and of the change, and a few more. */
  async function look(naming = {}, { cwd = dir, env: more = {} } = {}) {
    const env = { ...project.env, ...more };
    const place = { home, env, repository: await openRepository(cwd, env) };
    const taken = await takeSnapshot(place, { pullRequest: pullRequestOf(env), ...naming });
    const view = await viewsIn(home)({ snapshot: taken.snapshot, overrides: {} });
    const change = await view.change(null);
    return {
      ...taken,
      ...change,
      view,
      rules: view.rules,
      paths: change.files.map(({ path }) => path).sort(),
      /** Each file's reason for being excluded, or else its status. */
      account: Object.fromEntries(change.files.map(({ path, status, reason }) => [path, reason ?? status])),
      prompt: change.shards.map(({ diff, context }) => `${diff}\n${context}`).join("\n"),
      read: async (path, tree = taken.snapshot.headTree) => (await view.read(tree, [path])).get(path),
    };
  }
  return {
    ...project,
    look,
    branch: (naming = {}) => look({ base: "main", ...naming }),
    /** Commits all that is on disk to main, and starts the branch again from there. */
    commitToMain() {
      project.commit();
      project.git("branch", "--force", "main");
    },
    link(path, target) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      symlinkSync(target, join(dir, path));
    },
    clone(...flags) {
      project.git("clone", "--quiet", ...flags, `file://${dir}`, join(root, "clone"));
      return join(root, "clone");
    },
    /** An executable beside the repository. */
    script(name, body) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
      return join(root, name);
    },
  };
}

/** A hash of every file under a folder, by name. */
export function contentsOf(folder) {
  const hashes = {};
  for (const name of readdirSync(folder, { recursive: true })) {
    const path = join(folder, name);
    hashes[name] = lstatSync(path).isFile() ? createHash("sha1").update(readFileSync(path)).digest("hex") : null;
  }
  return hashes;
}

/** Letters and digits that are the same on every run, and that appear in no source file. */
export const noise = (length, seed = "") =>
  createHash("shake256", { outputLength: 2 * length })
    .update(seed)
    .digest("base64")
    .replace(/\W/g, "")
    .slice(0, length);

/** A GitHub token, put together at run time so that secret scanners do not find one in this file. */
export const aToken = (seed) => ["ghp", noise(36, seed)].join("_");

export const PNG = Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), Buffer.alloc(200)]);

/** A Jupyter notebook with a heading, and one code cell with this source and output. */
export function notebook(source, output, indent = 1) {
  const cells = [
    { cell_type: "markdown", source: "# Rain" },
    { cell_type: "code", outputs: [{ text: [output] }], source },
  ];
  return JSON.stringify({ cells, nbformat: 4 }, null, indent);
}

/** An npm lockfile in which the package `left` is downloaded from the address of `target`. */
export function npmLock(target, indent = 2) {
  const entry = {
    version: "1.0.0",
    resolved: `https://packages.example.com/${target}/-/${target}-1.0.0.tgz`,
    integrity: `sha512-${noise(86, target)}==`,
    license: "MIT",
    dependencies: { ms: "^2.1.3" },
  };
  return JSON.stringify({ lockfileVersion: 3, packages: { "node_modules/left": entry } }, null, indent);
}

/** For the rest of the test, a pattern that matches without end is given up on sooner. */
export function shortenMatchingTime(): void {
  const limit = vi.spyOn(LIMITS, "matchingMs", "get").mockReturnValue(300);
  onTestFinished(() => limit.mockRestore());
}
