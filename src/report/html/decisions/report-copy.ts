// A review as its question's workflow holds it, for a machine whose ledger does not have the report.
import { compact } from "es-toolkit";
import type { Question } from "../../../gate/decisions/question.ts";
import { literal, passagesOf, spansOf } from "../../plain-text.ts";
import { decisionLine } from "../../words/report.ts";
import { anchorOf } from "../finding.ts";
import { banner, type Content, code, html, inline, joined, list, section } from "../page.ts";

export interface ReportCopy {
  /** In Markdown. For a question of release 0.1 it has the gaps and the findings too. */
  page: string;
  dismissible: { finding: string; fingerprints: string[] }[];
  gaps?: string[];
  /** `detail` is in Markdown, and empty if it did not fit. */
  findings?: { id: string; line: string; detail: string }[];
}

const NO_REPORT =
  "This machine's ledger does not have the report, so this is the shorter copy that the workflow holds. " +
  "`review-gate show` prints all of it on the machine that ran the review.";

/** The marks of a heading or of bold text, or a backslash and the character that it escapes. */
const MARKS = /^#+ |\*\*|\\([^a-z\d\s])/gi;

const proseLine = (line: string): Content =>
  spansOf(line).map((span) => (span.code ? code(span.text) : span.text.replace(MARKS, "$1")));

/** Our own Markdown as text with its code. None of it becomes a link or an element of its choosing. */
const fromMarkdown = (markdown: string): Content =>
  passagesOf(markdown).map(({ kind, lines }) =>
    kind === "code" ? html`<pre>${lines.join("\n")}</pre>` : html`<p>${joined(lines.map(proseLine), html`<br>`)}</p>`,
  );

function verdictOf({ conclusion, decision }: Question): Content {
  const lines = compact([conclusion?.justification, decision && decisionLine(decision)]).map(inline);
  const verdict = conclusion ? (conclusion.verdict ?? "NO VERDICT") : "";
  if (decision?.choice === "override") return banner("warning", verdict, "passed by override", ...lines);
  const outcome = conclusion?.outcome ?? "did not pass";
  return banner(outcome === "passed" ? "good" : "bad", verdict, outcome, ...lines);
}

export function partsOfCopy(copy: ReportCopy, question: Question, footerOf: (finding: { id: string }) => Content) {
  const findings = copy.findings ?? copy.dismissible.map(({ finding }) => ({ id: finding, line: "", detail: "" }));
  const cards = findings
    .filter(({ id }) => !question.dismissed.some(({ finding }) => finding === id))
    .map(({ id, line, detail }) => {
      // The detail starts with a heading that says the same as the line.
      const body = fromMarkdown(detail.replace(/^#.*/, ""));
      const heading = html`<h3>${inline(`${id} ${line}`)}</h3>`;
      return html`<article class="na" id="${anchorOf(id)}">${heading}\n${body}${footerOf({ id })}</article>\n`;
    });
  // After its first paragraph, the page repeats the gaps.
  const [subject = ""] = copy.page.split("\n\n");
  const summary = fromMarkdown(copy.gaps ? subject : copy.page);
  return {
    facts: html`<p class="muted">${literal(question.id)}</p>\n`,
    verdict: [verdictOf(question), html`<p class="caveat">${inline(NO_REPORT)}</p>\n`, summary],
    notReviewed: section("Not reviewed", list((copy.gaps ?? []).map(inline))),
    findings: section("Findings", cards),
  };
}
