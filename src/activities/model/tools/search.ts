import * as z from "zod";
import { unique } from "../../../gate/collections.ts";
import { messageOf } from "../../../gate/errors.ts";
import { LIMITS } from "../../../gate/limits.ts";
import { globList, surfaceOf } from "../../../gate/review/surface.ts";
import type { Surface } from "../../../gate/review/survey.ts";
import { clip, linesOf, oneLine } from "../../../gate/text.ts";
import { condense } from "../../change/condense.ts";
import { isNotebookPath } from "../../change/notebook.ts";
import { outlineOf } from "../../change/outline.ts";
import type { View } from "../../change/view.ts";
import { splitNul } from "../../git/git.ts";
import { withinMatchingTime } from "../../time-limit.ts";
import { type Pattern, patternOf } from "./pattern.ts";
import { isUnder, normalPath } from "./results.ts";
import { formatMatches, MAX_FILES, type MatchingFile } from "./search-output.ts";

const TEXT_CHARS = 2000;

/** The most that git may take to find the candidates. */
const GREP_MS = 6 * LIMITS.matchingMs;

const PARTIAL = "(This is a partial clone. Files that are not fetched were not searched, and may match.)";

export const Search = z.object({
  text: z.string(),
  path: z.string().default(""),
  regex: z.boolean().default(false),
  context: z.int().default(0),
  whole_function: z.boolean().default(false),
});
type Search = z.infer<typeof Search>;

/** Code first, since it decides most questions, and tests last. */
const SURFACE_RANKS: Record<Surface, number> = {
  production: 0,
  unknown: 1,
  config: 2,
  docs: 3,
  test: 4,
};

function sortedBySurface(paths: readonly string[]): string[] {
  const ranked = paths.map((path) => ({ path, rank: SURFACE_RANKS[surfaceOf(path)] }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
}

/** A large tree takes a while to filter, and a conversation searches it many times. */
const visibleFilesOf = new WeakMap<View, string[]>();

async function visibleFiles(view: View): Promise<string[]> {
  const tree = await view.tree(view.snapshot.headTree);
  const files = visibleFilesOf.get(view) ?? [...tree.keys()].filter((file) => !view.hides(file));
  visibleFilesOf.set(view, files);
  return files;
}

/** The files that `path` names: a file or a folder if there is one, and otherwise a glob. Null if that takes too long. */
async function scopeOf(view: View, path: string): Promise<{ files: Set<string>; folder: string } | null> {
  const all = await visibleFiles(view);
  const under = all.filter((file) => isUnder(path, file));
  if (under.length > 0 || path === "") return { files: new Set(under), folder: path };
  const matches = globList([path]);
  const files = withinMatchingTime(() => all.filter((file) => matches(file)));
  return files && { files: new Set(files), folder: "" };
}

/** `isPartial` is true when git could not open every file, as in a partial clone. Git says so only in a warning. */
async function candidatesIn(view: View, folder: string, pattern: Pattern) {
  const { headTree } = view.snapshot;
  const options = ["--files-with-matches", "-z", "--text", ...pattern.gitOptions, "-f", "-"];
  let isPartial = false;
  const output = await view.store.git.run(["grep", ...options, headTree, "--", `:(literal)${folder || "."}`], {
    input: pattern.gitInput,
    allow: [1],
    timeoutMs: GREP_MS,
    onWarning() {
      isPartial = true;
    },
  });
  return { paths: splitNul(output).map((name) => name.slice(headTree.length + 1)), isPartial };
}

/**
 * The candidates that still match once they are masked, until there are more than can be shown. One that matched only by
 * its secret leaves no trace in the result. Null if the pattern takes too long.
 */
async function matchingAmong(
  view: View,
  candidates: readonly string[],
  pattern: Pattern,
): Promise<MatchingFile[] | null> {
  const matching: MatchingFile[] = [];
  for (let start = 0; start < candidates.length && matching.length <= MAX_FILES; start += MAX_FILES + 1) {
    const texts = await view.read(view.snapshot.headTree, candidates.slice(start, start + MAX_FILES + 1));
    const files = [...texts].flatMap(([path, file]) => {
      if (!("text" in file)) return [];
      const condensed = condense(path, file.text);
      return { path, condensed, lines: linesOf(condensed.text) };
    });
    const found = pattern.columnsIn(files.map(({ lines }) => lines));
    if (!found) return null;
    for (const [i, file] of files.entries()) {
      const columns = found[i] ?? [];
      const matches = columns.flatMap((column, line) => (column < 0 ? [] : line + 1));
      if (matches.length > 0) matching.push({ ...file, columns, matches, outline: outlineOf(file.lines) });
    }
  }
  return matching;
}

/** Git only finds the candidates. They are masked and searched again, so that a search cannot guess at a secret. */
export async function search(view: View, input: Search): Promise<string> {
  const { text } = input;
  const isOneLine = text.length <= TEXT_CHARS && !/[\n\0]/.test(text);
  if (text.trim() === "" || !isOneLine) return "Give part of one line as text.";
  const pattern = patternOf(text, input.regex);
  if (typeof pattern === "string") return oneLine(pattern);
  const scope = await scopeOf(view, normalPath(input.path));
  if (!scope) return "That glob takes too long. Simplify it.";
  if (scope.files.size === 0) return "That path matches no file. Paths start at the repository's root.";

  const found = await candidatesIn(view, scope.folder, pattern).catch(messageOf);
  if (typeof found === "string") {
    return `The search failed, so this says nothing of the code: ${clip(oneLine(found), 300)}`;
  }
  // Git sees a notebook as JSON, whose escapes hide the text of its cells.
  const notebooks = found.isPartial ? [] : [...scope.files].filter(isNotebookPath);
  const inScope = found.paths.filter((path) => scope.files.has(path));
  const candidates = unique([...sortedBySurface(inScope), ...notebooks]);

  const files = await matchingAmong(view, candidates, pattern);
  if (!files) return "That regular expression takes too long. Simplify it.";
  const result = formatMatches(files, input);
  if (found.isPartial) return `${result}\n${PARTIAL}`.trim();
  return result || "No matches.";
}
