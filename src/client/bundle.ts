import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
import { packageFile } from "../activities/package-files.ts";

/**
 * Evaluates the bundled program with the code that V8 compiled for it at build time, which saves a command most of its
 * start-up. V8 sets a cache from another version aside, but checks only the length of the source, so the cache is named
 * by the hash that the bundle starts with.
 */
export function loadBundle() {
  const filename = packageFile("dist", "main.cjs");
  const source = readFileSync(filename, "latin1");
  const cachePath = packageFile("dist", `main.${source.slice(2, source.indexOf("\n"))}.cache`);
  const cachedData = existsSync(cachePath) ? readFileSync(cachePath) : undefined;
  const script = new Script(source, { filename, cachedData });
  const module = { exports: {} as typeof import("./main.ts") & { preload(): Promise<unknown> } };
  script.runInThisContext()(module, createRequire(filename), filename, packageFile("dist"));
  return { exports: module.exports, script, cachePath };
}
