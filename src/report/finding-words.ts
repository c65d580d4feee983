import { groupBy, unique, uniqueBy } from "../gate/collections.ts";
import type { Autofix, Claim, Finding, Severity } from "../gate/finding.ts";
import { visibleLines } from "./plain-text.ts";

// What every format says of a finding. It is raw text, which each format escapes in its own way.

export type SeverityWords = Record<Severity, string>;

export const isOpen = ({ status }: Finding): boolean => status === "open";

export const locationOf = ({ file, line }: Pick<Claim, "file" | "line">): string =>
  file === "" ? "(no file)" : line > 0 ? `${file}:${line}` : file;

/** Why the location is not simply a line of the changed file; empty when it is. In an audit, also whether it is new. */
export function caveatOf({ audit, ...place }: Pick<Finding, "anchored" | "side" | "inChange" | "audit">): string {
  const { anchored, side, inChange } = place;
  if (audit) return anchored ? audit : `${audit}, ${caveatOf(place)}`;
  if (!anchored) return "unanchored: not matched to any code";
  if (side === "base") return "deleted code: the line is in the base";
  return inChange ? "" : "in a file that the change does not touch";
}

export const labelsOf = (finding: Finding): string[] =>
  unique([finding, ...finding.claims].map(({ label }) => label)).filter(Boolean);

export interface Description {
  /** Who says it, and their own title if it is another; empty when there is only one description. */
  heading: string;
  parts: { name: "" | "Failure path" | "Suggestion"; text: string }[];
}

/** Each distinct thing that the reviewers say, the gravest claim's first. */
export function descriptionsOf(finding: Finding): Description[] {
  const groups = groupBy(finding.claims, ({ title, explanation, evidence, suggestion }) =>
    JSON.stringify([title, explanation, evidence, suggestion]),
  );
  return [...groups.values()].flatMap((same) => {
    const [{ title, explanation, evidence, suggestion }] = same;
    const all: Description["parts"] = [
      { name: "", text: explanation },
      { name: "Failure path", text: evidence },
      { name: "Suggestion", text: suggestion },
    ];
    const parts = all.filter(({ text }) => text.trim() !== "");
    const who = unique(same.map(({ reviewer }) => reviewer)).join(", ");
    if (title !== finding.title) return { heading: `${who}: ${title}`, parts };
    return parts.length > 0 ? { heading: groups.size > 1 ? who : "", parts } : [];
  });
}

export interface CodeLine {
  /** A line number, `-` or `+`, padded to the width of its neighbours'. */
  gutter: string;
  kind: "context" | "flagged" | "plain" | "removed" | "added";
  /** Free of control characters. */
  text: string;
}

function dedented(lines: readonly CodeLine[]): CodeLine[] {
  const spaced = lines.map((line) => ({ ...line, text: line.text.replaceAll("\t", "  ").trimEnd() }));
  const indent = spaced.reduce((least, { text }) => (text ? Math.min(least, text.search(/[^ ]/)) : least), Infinity);
  return spaced.map((line) => ({ ...line, text: line.text.slice(indent) }));
}

export const codeLines = (source: string, gutter: string, kind: CodeLine["kind"]): CodeLine[] =>
  source === "" ? [] : visibleLines(source.replace(/\r?\n$/, "")).map((text) => ({ gutter, kind, text }));

/** The code around a finding, or failing that the reviewer's quote, which has no line numbers. */
export function excerptOf({ excerpt, line, endLine, claims }: Finding): CodeLine[] {
  if (!excerpt) return dedented(codeLines(claims[0]?.quote ?? "", "", "flagged"));
  const digits = String(excerpt.startLine + excerpt.lines.length - 1).length;
  return dedented(
    excerpt.lines.flatMap((text, i) => {
      const number = excerpt.startLine + i;
      const flagged = number >= line && number <= Math.max(line, endLine);
      return codeLines(`${text}\n`, String(number).padStart(digits), flagged ? "flagged" : "context");
    }),
  );
}

export const editLines = (edit: Pick<Autofix, "old" | "new">): CodeLine[] =>
  dedented([...codeLines(edit.old, "-", "removed"), ...codeLines(edit.new, "+", "added")]);

/** Each distinct autofix. Only a valid one has lines, so that nobody copies one that was refused. */
export const autofixesOf = ({ claims }: Finding): { heading: string; lines: CodeLine[] }[] =>
  uniqueBy(
    claims.flatMap(({ autofix }): Autofix[] => (autofix ? [autofix] : [])),
    (autofix) => JSON.stringify(autofix),
  ).map((autofix) =>
    autofix.problem === null
      ? {
          heading: "Autofix, which `review-gate fix` applies:",
          lines: editLines(autofix),
        }
      : { heading: `Autofix not valid: ${autofix.problem}`, lines: [] },
  );
