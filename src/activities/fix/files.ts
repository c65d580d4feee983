// All of it is synchronous, so that a signal cannot stop the command between two files of a batch.
import { randomUUID } from "node:crypto";
import {
  chmodSync,
  chownSync,
  lstatSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { GateError, messageOf } from "../../gate/errors.ts";
import { textOf } from "../documents.ts";
import { type Edit, edited, spliced } from "./edit.ts";

/** A file of the work tree, as it was when it was read. */
export interface WorkFile {
  path: string;
  bytes: Buffer;
  stats: Stats;
}

export const CHANGED = "its file has changed since it was reviewed";

/** Only a regular file that is reached through no link, and so is inside the repository. */
export function openWorkFile(root: string, path: string): WorkFile | { problem: string } {
  if (path.split(/[/\\]/).some((part) => /^(\.{0,2}|\.git)$/i.test(part)))
    return { problem: "its path is not in the work tree" };
  const file = join(realpathSync(root), path);
  try {
    const stats = lstatSync(file);
    if (!stats.isFile() || realpathSync(file) !== file)
      return { problem: "its file is not a regular one, or lies behind a symbolic link" };
    return { path, stats, bytes: readFileSync(file) };
  } catch (error) {
    return { problem: `its file cannot be read (${messageOf(error)})` };
  }
}

/** By renaming, so that a full disk cannot cut the file short, and a hard link to it is not written through. */
function replace(root: string, { path, stats }: WorkFile, bytes: Buffer): void {
  const draft = join(root, dirname(path), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(draft, bytes, { flag: "wx", mode: 0o600 });
    chownSync(draft, stats.uid, stats.gid);
    chmodSync(draft, stats.mode);
    renameSync(draft, join(root, path));
  } finally {
    rmSync(draft, { force: true });
  }
}

function holds(root: string, { path, stats }: WorkFile, wanted: (bytes: Buffer) => boolean): boolean {
  const now = openWorkFile(root, path);
  return "bytes" in now && now.stats.mode === stats.mode && wanted(now.bytes);
}

/** Makes every edit or none. What is then on disk must differ from what was by exactly these edits. */
export function applyEdits(root: string, batch: readonly { file: WorkFile; edits: readonly Edit[] }[]): void {
  const plans = batch.map(({ file, edits }) => {
    const bytes = holds(root, file, (now) => now.equals(file.bytes)) ? edited(file.bytes, edits) : { problem: CHANGED };
    if ("problem" in bytes)
      throw new GateError(
        `Cannot apply the autofix to ${file.path}: ${bytes.problem}. Nothing was changed. Review again.`,
      );
    return { file, bytes, approved: spliced(textOf(file.bytes), edits) };
  });

  const written: WorkFile[] = [];
  try {
    for (const { file, bytes } of plans) {
      replace(root, file, bytes);
      written.push(file);
    }
    for (const { file, bytes, approved } of plans) {
      if (!holds(root, file, (now) => now.equals(bytes) && textOf(now) === approved))
        throw new Error(`the diff of ${file.path} is not the approved one`);
    }
  } catch (error) {
    const stuck = written.flatMap((file) => {
      try {
        replace(root, file, file.bytes);
        return [];
      } catch {
        return file.path;
      }
    });
    const state = stuck.length > 0 ? `${stuck.join(", ")} could not be restored` : "Every file is as it was";
    throw new GateError(`Cannot apply the autofixes: ${messageOf(error)}. ${state}. Make the edits by hand.`);
  }
}
