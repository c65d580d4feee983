/** At most `max` characters, never ending inside a surrogate pair. */
export const clip = (text: string, max: number): string =>
  (text.length > max ? `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…` : text).toWellFormed();

// Controls other than tab and newline, line separators, direction marks and tag characters.
const INVISIBLE = /[^\P{Cc}\t\n]|[\u2028\u2029\p{Bidi_Control}\u{e0000}-\u{e007f}]/gu;

/** Spells out every character that could move a cursor, break a line or hide from a reader. */
export const visible = (text: string): string =>
  text.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

export const oneLine = (text: string): string => visible(text.replace(/\s+/g, " ").trim());

/** With a comma between thousands. `toLocaleString` would load locale data, which takes longer than most commands' work. */
export const grouped = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ",");

export const count = (n: number, noun: string): string => `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;

/** The first few items, and how many are left. */
export const abridged = (items: readonly string[], max = 3): string =>
  items.slice(0, max).join(", ") + (items.length > max ? ` and ${items.length - max} more` : "");

/** By code unit, so that the order is the same in every locale. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);

export const linesOf = (text: string): string[] => (text === "" ? [] : text.replace(/\n$/, "").split("\n"));
