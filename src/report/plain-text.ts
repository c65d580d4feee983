import { visible } from "../gate/text.ts";

// GitHub Actions obeys `::name` at the start of a log line, whatever blank comes before it, and `##[name]` anywhere.
// Azure Pipelines obeys `##vso[name]`, and TeamCity `##teamcity[name]`.
const COMMAND_START = /^((?:[^\S\n]|[^\P{Default_Ignorable_Code_Point}\s])*):(?=:)/gmu;
const COMMAND_BRACKET = /(##[a-z]*)\[/gi;

/** Breaks whatever a CI log would take for a command. A format with escapes of its own passes its spellings. */
export const defused = (text: string, colon = "\\:", bracket = "\\["): string =>
  text.replace(COMMAND_START, `$1${colon}`).replace(COMMAND_BRACKET, `$1${bracket}`);

/** A path, name or label on one line, with its spaces as they are. */
export const literal = (text: string): string => visible(text).replaceAll("\n", "\\u{a}").replaceAll("\t", "\\u{9}");

export const visibleLines = (text: string): string[] => text.split(/\r?\n/).map(visible);

export type Passage = { kind: "prose" | "code"; lines: string[] };

/** A model's text as paragraphs and fenced code. A fence's language is left out, as forges run some of them. */
export function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  let fence: string | undefined;
  for (const line of visibleLines(text)) {
    const bare = line.trim();
    const [, marks, language] = /^(`{3,}|~{3,})([\w+#-]*)$/.exec(bare) ?? [];
    if (fence ? marks?.startsWith(fence) && !language : marks || bare === "") {
      fence = fence ? undefined : marks;
      passages.push({ kind: fence ? "code" : "prose", lines: [] });
    } else if (passages.length === 0) passages.push({ kind: "prose", lines: [line] });
    else passages.at(-1)?.lines.push(line);
  }
  return passages.filter(({ lines }) => lines.length > 0);
}

export type Span = { code: boolean; text: string };

/** One line as prose and `code spans`. As in CommonMark, a run of backticks pairs with the next of its length. */
export function spansOf(line: string): Span[] {
  const parts = line.split(/(`+)/);
  const closers = new Map<number, number>();
  const nextOfLength = new Map<string | undefined, number>();
  for (let i = parts.length - 2; i > 0; i -= 2) {
    closers.set(i, nextOfLength.get(parts[i]) ?? 0);
    nextOfLength.set(parts[i], i);
  }
  const spans: Span[] = [];
  let from = 0;
  for (let i = 1; i < parts.length; i += 2) {
    const closer = closers.get(i);
    if (!closer) continue;
    const inner = parts.slice(i + 1, closer).join("");
    const padded = inner.startsWith(" ") && inner.endsWith(" ") && inner.trim() !== "";
    spans.push({ code: false, text: parts.slice(from, i).join("") });
    spans.push({ code: true, text: padded ? inner.slice(1, -1) : inner });
    [from, i] = [closer + 1, closer];
  }
  return [...spans, { code: false, text: parts.slice(from).join("") }].filter(({ text }) => text !== "");
}
