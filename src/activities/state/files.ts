import { randomUUID } from "node:crypto";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";

/** A reader sees the whole file or none of it. With `durable`, that holds after a power cut too. */
export async function writeAtomic(path: string, content: string, { durable = false } = {}): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    const file = await open(draft, "w");
    try {
      await file.writeFile(content);
      if (durable) await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

const isMissing = (error: unknown): boolean => error instanceof Error && "code" in error && error.code === "ENOENT";

/** For `.catch`: what to use when the file or folder is not there. Any other error stands. */
export const ifMissing =
  <T>(fallback: T) =>
  (error: unknown): T => {
    if (isMissing(error)) return fallback;
    throw error;
  };

/** Deletes the least recently used of the files that `prunable` accepts, until the rest fit in `maxBytes`. */
export async function pruneOldest(
  folder: string,
  maxBytes: number,
  prunable: (path: string, ageMs: number) => boolean = () => true,
): Promise<void> {
  const files: { path: string; bytes: number; usedAt: number }[] = [];
  for (const name of await readdir(folder, { recursive: true }).catch(ifMissing([]))) {
    const stats = await stat(join(folder, name)).catch(ifMissing(null));
    if (stats?.isFile())
      files.push({ path: name, bytes: Math.max(stats.size, stats.blocks * 512), usedAt: stats.mtimeMs });
  }
  let kept = 0;
  for (const { path, bytes, usedAt } of files.sort((a, b) => b.usedAt - a.usedAt)) {
    kept += bytes;
    if (kept > maxBytes && prunable(path, Date.now() - usedAt)) await rm(join(folder, path), { force: true });
  }
}
