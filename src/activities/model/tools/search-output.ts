import { surfaceOf } from "../../../gate/review/surface.ts";
import { abridged, clip, visible } from "../../../gate/text.ts";
import { type Condensed, fileLine } from "../../change/condense.ts";
import { pathText } from "../../change/diff-text.ts";
import type { Outline } from "../../change/outline.ts";
import { bounded } from "./results.ts";

const LINE_CHARS = 240;
const MAX_CONTEXT = 50;
const MAX_MATCHES = 50;
const MAX_LINES = 250;
const DEFINITION_LINES = 120;
export const MAX_FILES = 200;

interface DisplayOptions {
  context: number;
  whole_function: boolean;
}

export interface MatchingFile {
  path: string;
  condensed: Condensed;
  lines: string[];
  /** For each line, where its first match starts, or -1. */
  columns: number[];
  /** The lines that match, counted from 1. */
  matches: number[];
  outline: Outline;
}

function rowOf({ condensed, lines, columns }: MatchingFile, line: number): string {
  const text = lines[line - 1] ?? "";
  const column = columns[line - 1] ?? -1;
  const start = text.length > LINE_CHARS ? Math.max(0, column - LINE_CHARS / 2) : 0;
  return `${fileLine(condensed, line)}|${visible(clip(text.slice(start), LINE_CHARS))}`;
}

/** Which lines are shown for a match. `blockEnd` is where the function that was asked for ends, which may be later. */
type Extent = (file: MatchingFile, match: number) => { start: number; end: number; blockEnd: number };

const isTest = ({ path }: MatchingFile): boolean => surfaceOf(path) === "test";

/** Whoever asks for whole functions wants the definition if there is one, and tests only when nothing else matches. */
function extentFor(files: readonly MatchingFile[], input: DisplayOptions): Extent {
  const context = Math.min(MAX_CONTEXT, Math.max(0, input.context));
  const code = files.filter((file) => !isTest(file));
  const main = new Set(code.length > 0 ? code : files);
  const hasDefinition = [...main].some(({ outline, matches }) => matches.some((line) => outline.definitionAt(line)));
  return (file, match) => {
    if (!main.has(file)) return { start: match, end: match, blockEnd: match };
    const { outline } = file;
    const around = () => (hasDefinition ? outline.definitionAt(match) : outline.functionAround(match, match));
    const block = input.whole_function ? around() : null;
    const blockEnd = block?.end ?? match;
    return {
      start: Math.min(match - context, block?.start ?? match),
      end: Math.max(match + context, Math.min(blockEnd, match + DEFINITION_LINES)),
      blockEnd,
    };
  };
}

/** One file's matches and the lines around them, written as the diff is. */
function rowsOf(file: MatchingFile, matches: readonly number[], extentOf: Extent): string[] {
  const rows = [`=== ${pathText(file.path)}`];
  let lastShown = 0;
  let lastHeading = "";
  for (const match of matches) {
    const extent = extentOf(file, match);
    const start = Math.max(lastShown + 1, extent.start);
    const end = Math.min(file.lines.length, extent.end);
    if (start > end) continue;
    const heading = start > lastShown + 1 ? file.outline.headingAt(start) : lastHeading;
    if (heading !== lastHeading) rows.push(`@@ ${heading}`.trimEnd());
    for (let line = start; line <= end; line++) rows.push(rowOf(file, line));
    if (extent.blockEnd > end) rows.push(`(Cut. It goes on to line ${fileLine(file.condensed, extent.blockEnd)}.)`);
    lastShown = end;
    lastHeading = heading;
  }
  return rows;
}

/** The matches that fit in a tool result, with a note on those that do not. */
export function formatMatches(matching: readonly MatchingFile[], input: DisplayOptions): string {
  const files = matching.slice(0, MAX_FILES);
  const rows: string[] = [];
  const unshown: string[] = [];
  const extentOf = extentFor(files, input);
  let room = MAX_MATCHES;
  for (const file of files) {
    const { matches } = file;
    const shown = rows.length < MAX_LINES ? matches.slice(0, room) : [];
    if (shown.length > 0) rows.push(...rowsOf(file, shown, extentOf));
    if (shown.length < matches.length) unshown.push(`${pathText(file.path)} (${matches.length - shown.length})`);
    room -= shown.length;
  }
  const parts = [bounded(rows, MAX_LINES, () => "Search for more text, or under a path.")];
  if (unshown.length > 0) parts.push(`(Cut. More in ${abridged(unshown, 15)}.)`);
  if (matching.length > MAX_FILES) parts.push("(Cut. Still more files match. Narrow the search.)");
  return parts.filter(Boolean).join("\n");
}
