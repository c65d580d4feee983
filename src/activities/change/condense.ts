import { isUtf8 } from "node:buffer";
import * as z from "zod";
import { abridged, clip, count, linesOf, oneLine } from "../../gate/text.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { digest } from "../digest.ts";
import { isNotebookPath, type NumberedLine, notebookSource } from "./notebook.ts";

/** A file as a model reads it: without the bulk that nobody can review. */
export interface Condensed {
  text: string;
  /** For each line of `text`, the line of the file that it stands for. Null when the two are numbered alike. */
  lineNumbers: number[] | null;
  /** What was left out, in words; null when nothing was. */
  remark: string | null;
}

/** A text from which nothing is left out. */
export const uncondensed = (text: string): Condensed => ({ text, lineNumbers: null, remark: null });

const SourceMap = z.object({
  version: z.literal(3),
  sources: z.array(z.string().nullable()),
  mappings: z.string(),
});

const BASE64_CHARS = 1000;

const BASE64_CHAR = "[A-Za-z0-9+/]";
const BASE64_LINE = `${BASE64_CHAR}{60}${BASE64_CHAR}*`;
// The lookbehind keeps the search linear, and the bound on wrapped lines keeps it within the stack.
const BASE64_RUN = new RegExp(`(?<!${BASE64_CHAR})${BASE64_LINE}(?:\\n[ \\t]*${BASE64_LINE}){0,5000}`, "g");
const INLINE_SOURCE_MAP = /sourceMappingURL=data:[^,]*,$/;

function sourceMapSummary(json: string): string | null {
  try {
    const sources = SourceMap.parse(JSON.parse(json)).sources.map((source) => clip(oneLine(source ?? ""), 100));
    return `[a source map of ${abridged(sources, 5)}; hash ${digest(json, 8)}]\n`;
  } catch {
    return null;
  }
}

/**
 * Whether a run of base64 is data that nobody could review. One that decodes to text may be hidden code, so it is not.
 * Nor is a long word or a run of hex, which only look like base64.
 */
function isOpaque(base64: string, precededBy: string): boolean {
  if (base64.length < BASE64_CHARS) return false;
  if (INLINE_SOURCE_MAP.test(precededBy)) return true;
  const hasBase64Alphabet = [/[G-Z]/, /[g-z]/, /\d/].every((kind) => kind.test(base64));
  // The last few bytes may be part of a character that continues on a shorter line.
  const bytes = Buffer.from(base64, "base64");
  const decodesToText = [0, 1, 2, 3].some((cut) => isUtf8(bytes.subarray(0, bytes.length - cut)));
  return hasBase64Alphabet && !decodesToText;
}

/** Replaces opaque base64 with a note. Every line keeps its number, and the hash shows a reviewer whether the data changed. */
const withoutBase64 = (text: string): string =>
  text.replace(BASE64_RUN, (run, at: number) => {
    if (!isOpaque(run, text.slice(Math.max(0, at - 100), at))) return run;
    const lineBreaks = "\n".repeat(run.split("\n").length - 1);
    return `${run.slice(0, 16)}[${count(run.length, "character")} of base64; hash ${digest(run, 8)}]${lineBreaks}`;
  });

/** Drops the lines that `withoutBase64` has emptied. */
function condensedLines(lines: readonly NumberedLine[], summarised: string, remark: string): Condensed {
  const texts = summarised.split("\n");
  const kept = lines
    .map(({ text, number }, i) => ({ text: texts[i] ?? "", number, wasBlank: text === "" }))
    .filter(({ text, wasBlank }) => text !== "" || wasBlank);
  return {
    text: kept.map(({ text }) => `${text}\n`).join(""),
    lineNumbers: kept.map(({ number }) => number),
    remark,
  };
}

/** Condenses a file whose text is masked already. Minified code is still code, and stays as it is. */
export function condense(path: string, text: string): Condensed {
  const cells = isNotebookPath(path) ? notebookSource(text) : null;
  if (cells) {
    // A secret that JSON's escapes had disguised shows once they are decoded.
    const source = maskSecrets("", cells.map((line) => line.text).join("\n")).text;
    return condensedLines(cells, withoutBase64(source), "a notebook, shown without outputs or metadata");
  }
  const summary = /\.map$/i.test(path) ? sourceMapSummary(text) : null;
  if (summary) return { text: summary, lineNumbers: null, remark: "summarised" };

  const summarised = withoutBase64(text);
  if (summarised === text) return uncondensed(text);
  const lines = linesOf(text).map((line, i) => ({ text: line, number: i + 1 }));
  return condensedLines(lines, summarised, "base64 summarised");
}

/** The line of the file for a line of its condensed text. Both count from 1. */
export const fileLine = ({ lineNumbers }: Pick<Condensed, "lineNumbers">, line: number): number =>
  lineNumbers?.[line - 1] ?? line;

/** The first line of the condensed text that stands for this line of the file, or for a later one. */
export function condensedLine({ lineNumbers }: Pick<Condensed, "lineNumbers">, line: number): number {
  if (!lineNumbers) return line;
  const index = lineNumbers.findIndex((number) => number >= line);
  return (index < 0 ? lineNumbers.length : index) + 1;
}
