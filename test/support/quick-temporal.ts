// At each start, Temporal's server hashes the file that it was started from, to name its own workers' build. With
// conda-forge's 600 MB binary that takes most of a second of CPU, and the tests start a hundred servers. Started through
// the system's dynamic loader, it hashes the loader instead.
import { spawnSync } from "node:child_process";
import { realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuoted } from "./shell.mjs";

/** A script in the folder that starts this binary more cheaply, or the binary itself where the loader cannot run it. */
export function quickTemporal(binary: string, folder: string): string {
  const loader = process.report.getReport().sharedObjects.find((path) => path.includes("/ld-linux"));
  if (!loader) return binary;
  const script = join(folder, "temporal");
  const command = `exec ${shellQuoted(loader)} ${shellQuoted(realpathSync(binary))} "$@"`;
  // With these, Go collects garbage less often, and does not spin on a core that the tests need.
  writeFileSync(script, `#!/bin/sh\nexport GOGC=400 GOMAXPROCS=1\n${command}\n`, { mode: 0o755 });
  return spawnSync(script, ["--version"]).status === 0 ? script : binary;
}
