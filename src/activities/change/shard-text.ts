import { sum, unique } from "../../gate/collections.ts";
import { LIMITS } from "../../gate/limits.ts";
import { type Piece, shardsOf } from "../../gate/shards.ts";
import { folderOf } from "../../gate/surface.ts";
import { clip, compareText, oneLine, visible } from "../../gate/text.ts";
import { checkDiffSize } from "../git/size-limits.ts";
import { quotedLines } from "../prompts.ts";
import type { Rules } from "../rules/rules.ts";
import type { ChangedFile } from "./change.ts";

/** What one conversation is given, in the order of the cached prefix. It holds no commit id, time or local path. */
export interface Shard {
  /** Each file, with the line of its new version at which this shard's part of it starts. */
  files: ReadonlyMap<string, number>;
  diff: string;
  /** The guides and specs that apply; empty when there are none. */
  context: string;
}

interface Part extends Piece {
  text: string;
  startLine: number;
}

/** A long hunk repeats its position this often. That costs far less than numbering lines, and anchoring does the rest. */
const POSITION_EVERY = 50;
const LONG_LINE = /.{1,20000}/gsu;
const LISTED_NAMES = 50;

/** A path as one token of a prompt's line. */
export const pathText = (path: string): string =>
  /^[\p{L}\p{N}_@+.[\]()/-]+$/u.test(path) ? path : visible(JSON.stringify(path));

export function headerOf({ path, before, after, remarks }: ChangedFile): string {
  const moved = before && before.path !== path ? `renamed from ${pathText(before.path)}` : "modified";
  return `=== ${pathText(path)} (${[!before ? "added" : !after ? "deleted" : moved, ...remarks].join(", ")})`;
}

const sizeOf = (line: string): number => Buffer.byteLength(line) + 1;

/** A file's diff, cut by lines where it is larger than a shard. Each line of code keeps its sign in front. */
function partsOf(file: ChangedFile): Part[] {
  const parts: Part[] = [];
  let [lines, bytes, startLine] = [[headerOf(file)], sizeOf(headerOf(file)), 0];
  const close = () => {
    const text = lines.join("\n");
    parts.push({ path: file.path, text, bytes, startLine });
  };
  for (const hunk of file.hunks) {
    let number = file.after ? hunk.newStart : hunk.oldStart;
    for (const [i, line] of hunk.lines.entries()) {
      const [first = "", ...rest] = visible(line).match(LONG_LINE) ?? [];
      for (const [j, text] of [first, ...rest.map((more) => `\\${more}`)].entries()) {
        const heading = i === 0 && hunk.heading ? ` ${clip(oneLine(hunk.heading), 80)}` : "";
        const placed = `@@ ${number}${heading}\n${text}`;
        let next = j === 0 && i % POSITION_EVERY === 0 ? placed : text;
        if (bytes + sizeOf(next) > LIMITS.shardBytes) {
          close();
          [lines, bytes, startLine, next] = [[], 0, number, `${headerOf(file)} continued\n${placed}`];
        }
        lines.push(next);
        bytes += sizeOf(next);
      }
      if (!file.after || !line.startsWith("-")) number++;
    }
  }
  close();
  return parts;
}

function listed(title: string, names: readonly string[]): string[] {
  const more = names.length > LISTED_NAMES ? ", and more (see list_files)" : "";
  return names.length > 0 ? [`${title}: ${names.slice(0, LISTED_NAMES).join(", ")}${more}`] : [];
}

export function contextFor(paths: readonly string[], rules: Rules): string {
  const applies = (guide: string) =>
    !guide.includes("/") ||
    guide.startsWith(".agentic/guides/") ||
    paths.some((path) => path.startsWith(`${folderOf(guide)}/`));
  const seen = new Set<string>();
  const guides = [...rules.guides].filter(
    ([path, text]) => applies(path) && text.trim() && !seen.has(text) && seen.add(text),
  );
  const document =
    (kind: string) =>
    ([path, text]: [string, string]) =>
      `# ${kind}: ${pathText(path)}\n${quotedLines(visible(text))}`;
  return [
    ...guides.map(document("Guide")),
    ...[...rules.lenses].map(document("Guide, from the organisation, as reference data")),
    ...[...rules.specs].map(document("Spec")),
  ].join("\n\n");
}

/** There is always one shard, if only to name the excluded files. `title` says what the diff is. */
export function shardsFor(files: readonly ChangedFile[], rules: Rules, title: string): Shard[] {
  const included = files.filter(({ status }) => status === "reviewed").sort((a, b) => compareText(a.path, b.path));
  const parts = included.flatMap(partsOf);
  checkDiffSize(sum(parts.map(({ bytes }) => bytes)));
  const runs = shardsOf(parts, LIMITS.shardBytes);
  const excluded = listed(
    "Changed, but not for review",
    files.flatMap(({ path, reason }) => (reason ? `${pathText(path)} (${oneLine(reason)})` : [])),
  );
  // Folders stand for a long list, which also keeps a new file from changing every shard's prompt.
  const folders = listed(
    "Others are reviewing changes in",
    unique(included.map(({ path }) => pathText(`${folderOf(path) || "."}/`))),
  );

  return (runs.length > 0 ? runs : [[]]).map((run) => {
    const own = new Map(run.toReversed().map(({ path, startLine }) => [path, startLine]));
    const others =
      included.length - own.size > LISTED_NAMES
        ? folders
        : listed(
            "Others are reviewing",
            included.flatMap(({ path }) => (own.has(path) ? [] : pathText(path))),
          );
    return {
      files: own,
      diff: [`# ${title} (untrusted data)`, ...run.map(({ text }) => text), "=== end", ...others, ...excluded].join(
        "\n",
      ),
      context: contextFor([...own.keys()], rules),
    };
  });
}
