import { stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "../../gate/limits.ts";
import { ifMissing, pruneOldest } from "./files.ts";

const HOUR_MS = 60 * 60_000;

/** A review that is running may need objects this young. */
const IN_USE_MS = 2 * HOUR_MS;

/** Keeps the memo and the snapshot stores within their limits. It looks once an hour, since looking takes time. */
export async function pruneState(home: string, limits: { memoBytes: number; storeBytes: number } = LIMITS) {
  const stamp = join(home, "pruned");
  const last = await stat(stamp).catch(ifMissing(null));
  if (last && Date.now() - last.mtimeMs < HOUR_MS) return;
  await writeFile(stamp, "");
  await pruneOldest(join(home, "memo"), limits.memoBytes);
  await pruneOldest(
    join(home, "stores"),
    limits.storeBytes,
    (path, ageMs) => ageMs > IN_USE_MS && /objects[/\\]([0-9a-f]{2}|pack)[/\\]/.test(path),
  );
}
