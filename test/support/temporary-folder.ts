// The product syncs what it stores to the disk, and no test needs that to outlast a power cut.
import { accessSync, constants, mkdtempSync, realpathSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const IN_MEMORY = "/dev/shm";
const NEEDED_BYTES = 2 * 1024 ** 3;

/** macOS has no such folder. In a container it is often small, and may forbid running the scripts that tests write. */
function canUseMemory(): boolean {
  const probe = join(IN_MEMORY, `review-gate-probe-${process.pid}`);
  try {
    writeFileSync(probe, "", { mode: 0o700 });
    accessSync(probe, constants.X_OK);
    const { bavail, bsize } = statfsSync(IN_MEMORY);
    return bavail * bsize >= NEEDED_BYTES;
  } catch {
    return false;
  } finally {
    rmSync(probe, { force: true });
  }
}

/** A new folder for all the files of one test run. It is in memory if it can be, unless TMPDIR names a place. */
export function createTemporaryFolder(): string {
  const parent = !process.env.TMPDIR && canUseMemory() ? IN_MEMORY : tmpdir();
  return realpathSync(mkdtempSync(join(parent, "review-gate-tests-")));
}
