// The better-known string-width and wrap-ansi compile a table of all emoji as they load, which takes a command 30 ms.
import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";

// These functions take text on one line that has no control characters. A width is in columns, and Infinity for a pipe.

const PATH_OR_LOCATION = /\/|:\d/;

export const widthOf = (text: string): number => stringWidth(text);

const fits = (text: string, width: number): boolean => width === Infinity || widthOf(text) <= width;

/** Breaks code, or one long word, into rows. Its spaces are kept. */
export function breakAnywhere(text: string, width: number): string[] {
  if (fits(text, width)) return [text];
  return wrapAnsi(text, width, { wordWrap: false, trim: false }).split("\n");
}

export function truncate(text: string, width: number): string {
  if (breakAnywhere(text, width).length === 1) return text;
  return `${breakAnywhere(text, width - 1)[0]}…`;
}

/** Breaks a list into rows. Each item stays whole and exactly as it is, even if it has spaces or is too wide. */
export function breakBetweenItems(items: readonly string[], gap: string, width: number): string[] {
  if (width === Infinity) return [items.join(gap)];
  const rows: string[][] = [];
  let rowWidth = Infinity;
  for (const item of items) {
    const itemWidth = widthOf(item);
    rowWidth += gap.length + itemWidth;
    if (rowWidth > width) {
      rows.push([]);
      rowWidth = itemWidth;
    }
    rows.at(-1)?.push(item);
  }
  return rows.map((row) => row.join(gap));
}

/** Breaks prose into rows. A word that is too wide is broken too, unless it may be a path that someone will click. */
export function breakBetweenWords(text: string, width: number): string[] {
  if (fits(text, width)) return [text];
  const words = text.split(" ").flatMap((word) => (PATH_OR_LOCATION.test(word) ? word : breakAnywhere(word, width)));
  // `wrapAnsi` normalises Unicode, after which a path could name another file.
  if (text.normalize() !== text) return breakBetweenItems(words, " ", width);
  return wrapAnsi(words.join(" "), width).split("\n");
}
