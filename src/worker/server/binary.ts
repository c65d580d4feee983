import { accessSync, constants, statSync } from "node:fs";
import { userInfo } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import envPaths from "env-paths";
import { GateError } from "../../gate/errors.ts";
import { RELEASE, type Release, TEMPORAL_VERSION } from "./release.ts";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Finds a program on PATH. Relative entries are skipped, because they would run a file from the repository under review. */
export const onPath = (name: string, env: NodeJS.ProcessEnv) =>
  (env.PATH ?? "")
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find(isExecutable);

function cacheFolder(): string {
  const { cache } = envPaths("review-gate", { suffix: "" });
  // It is relative when HOME is the empty string.
  return isAbsolute(cache) ? cache : join(userInfo().homedir, cache);
}

/** The absolute path of Temporal's CLI, which is installed in the cache if it is nowhere else. */
export async function findTemporal(
  env: NodeJS.ProcessEnv,
  say: (line: string) => void,
  { cache, release = RELEASE }: { cache?: string; release?: Release } = {},
): Promise<string> {
  if (env.TEMPORAL_CLI_PATH) {
    const path = resolve(env.TEMPORAL_CLI_PATH);
    if (isExecutable(path)) return path;
    throw new GateError(`TEMPORAL_CLI_PATH is ${path}, which is not an executable file. Correct it or unset it.`);
  }
  const found = onPath("temporal", env);
  if (found) return found;
  const prefix = join(cache ?? cacheFolder(), `temporal-${TEMPORAL_VERSION}`);
  const cached = join(prefix, "bin", "temporal");
  if (!isExecutable(cached)) {
    const conda = ["micromamba", "mamba", "conda"].map((name) => onPath(name, env)).find(Boolean);
    const { installTemporal } = await import("./install.ts");
    await installTemporal({ prefix, conda, release, env, say });
  }
  return cached;
}
