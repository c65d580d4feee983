// Read line by line: a CommonMark parser takes quadratic time over unbalanced emphasis and brackets.

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/).map((line) => line.trimEnd());

/** Blanks the lines of code fences and HTML comments. */
export function withoutExamples(lines: string[]): string[] {
  let closes: ((line: string) => boolean) | null = null;
  return lines.map((line) => {
    const text = line.trim();
    const fence = /^(?:`{3,}(?!`)(?=[^`]*$)|~{3,})/.exec(text)?.[0];
    if (closes) closes = closes(text) ? null : closes;
    else if (fence) closes = (next) => next.startsWith(fence) && /^[`~]+$/.test(next);
    else if (text.startsWith("<!--")) closes = text.includes("-->") ? null : (next) => next.includes("-->");
    else return line;
    return "";
  });
}

export interface Table {
  /** The headings above it, nearest first. A line in bold or ending in a colon counts as the deepest. */
  headings: string[];
  header: string[];
  /** Cells as written. */
  rows: string[][];
}

export function tablesIn(text: string): Table[] {
  const lines = withoutExamples(splitLines(text)).map((line) => line.trim());
  const tables: Table[] = [];
  let headings: string[] = [];
  let table: Table | null = null;
  for (const [index, line] of lines.entries()) {
    const next = lines[index + 1] ?? "";
    const level = headingLevel(line, next);
    if (level > 0) {
      headings = headings.slice(0, level - 1);
      headings[level - 1] = plainText(line.replace(/^#+/, "")).slice(0, 200);
      table = null;
    } else if (!line.includes("|")) table = null;
    else if (isDelimiterRow(next) && !table) {
      table = { headings: headings.filter(Boolean).reverse(), header: cellsOf(line).map(plainText), rows: [] };
      tables.push(table);
    } else if (!isDelimiterRow(line)) table?.rows.push(cellsOf(line));
  }
  return tables;
}

function headingLevel(line: string, next: string): number {
  const hashes = /^#{1,6}(?= )/.exec(line)?.[0];
  if (hashes) return hashes.length;
  if (line === "" || line.includes("|")) return 0;
  if (/^={3,}$/.test(next)) return 1;
  if (/^-{3,}$/.test(next)) return 2;
  return /^(?:\*\*[^*]{1,60}\*\*:?|[^:]{1,30}:)$/.test(line) ? 7 : 0;
}

const isDelimiterRow = (line: string): boolean =>
  line.includes("|") && cellsOf(line).every((cell) => /^:?-+:?$/.test(cell));

const cellsOf = (line: string): string[] =>
  line
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replaceAll("\\|", "|").trim());

/** Without links, emphasis and backticks. The asterisks of a glob stay. */
export const plainText = (markdown: string): string =>
  markdown
    .replace(/\[([^[\]]*)\](?:\([^()]*\)|\[[^[\]]*\])/g, "$1")
    .replace(/<br ?\/?>/gi, ", ")
    .replace(/<\/?(?:b|i|em|strong|code)>/gi, "")
    .replace(/(?<![\w/*])(\*{1,3}|_{1,3})([^*_/\s.][^*]{0,200}?)\1(?![\w/*])/g, "$2")
    .replace(/`|\\(?=[_*])/g, "")
    .trim();
