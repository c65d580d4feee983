import { AnswerSubmission, type ExplainTask } from "../../gate/ask/explanation.ts";
import { modelFor } from "../../gate/cost/prices.ts";
import type { Claim, Finding } from "../../gate/review/findings/finding.ts";
import { isCheck } from "../../gate/review/reviewer.ts";
import { linesOf, oneLine, visible } from "../../gate/text.ts";
import { isForModel } from "../change/change.ts";
import { pathText } from "../change/diff-text.ts";
import { contextFor, shardsFor } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import type { Brief } from "../model/brief.ts";
import { toolsFor } from "../model/tools/index.ts";
import { readFile } from "../model/tools/read-file.ts";
import { prompt } from "../prompts.ts";

const DIFF_BYTES = 24_000;
const CONTEXT_LINES = 25;

/** The part of the file's diff that has the finding. Null if the change leaves the file alone. */
async function diffAround(view: View, { file, line }: Finding): Promise<string | null> {
  const changed = (await view.change(null)).byPath.get(file);
  if (!changed || !isForModel(changed)) return null;
  const parts = shardsFor([changed], view.rules, "What the change does to the finding's file", DIFF_BYTES);
  const part = parts.findLast(({ files }) => (files.get(file) ?? Infinity) <= line) ?? parts[0];
  return part?.diff ?? null;
}

/** A finding with no line gets the start of its file. */
async function linesAround(view: View, { file, line, endLine, side }: Finding): Promise<string> {
  const isDeleted = side === "base";
  const changed = (await view.change(null)).byPath.get(file);
  const path = (isDeleted && changed?.before?.path) || file;
  const start = Math.max(1, line - CONTEXT_LINES);
  const end = Math.max(start + 2 * CONTEXT_LINES, endLine + CONTEXT_LINES);
  const lines = await readFile(view, { path, start_line: start, end_line: end, base: isDeleted });
  return `# Lines of ${pathText(path)}${isDeleted ? ", before the change" : ""} (untrusted data)\n${lines}`;
}

async function codeOf(view: View, finding: Finding): Promise<string> {
  if (finding.file === "") return "The finding names no file.";
  if (view.hides(finding.file)) return "The finding's file is kept from reviewers, so no tool opens it.";
  const diff = await diffAround(view, finding);
  // A diff that has the finding's line shows the code around it too.
  const isInDiff = finding.side === "head" && new RegExp(`^\\+${finding.line}\\|`, "m").test(diff ?? "");
  if (diff && isInDiff) return diff;
  return [diff, await linesAround(view, finding)].filter(Boolean).join("\n\n");
}

function describeClaim(view: View, claim: Claim): string[] {
  const details = {
    Title: claim.title,
    Code: view.hides(claim.file) ? "" : claim.quote,
    Why: claim.explanation,
    "Fails when": claim.evidence,
    "Rule cited": claim.clause,
    "Suggested fix": claim.suggestion,
    "Result of an experiment that was run on it": claim.proof?.result ?? "",
  };
  const author = isCheck(claim.reviewer) ? `${claim.reviewer}, a program that matches patterns` : claim.reviewer;
  const given = Object.entries(details).filter(([, text]) => text !== "");
  return [
    `Raised as ${claim.severity} (${claim.category}) by ${oneLine(author)}:`,
    ...given.map(([name, text]) => `  ${name}: ${oneLine(text)}`),
  ];
}

function placeOf({ file, line, side, anchored }: Finding): string {
  if (file === "") return "It is about the change as a whole.";
  const place = line > 0 ? `${pathText(file)}:${line}` : pathText(file);
  if (!anchored) return `It is about ${place}, and was not matched to any code there.`;
  return `It is at ${place}${side === "base" ? ", in deleted code" : ""}.`;
}

/** Like a review's, the brief has no id or time, so the same question about the same code is in the memo. */
export async function answerBrief(view: View, { finding, question }: ExplainTask): Promise<Brief<AnswerSubmission>> {
  const { rules } = view;
  const lines = [
    "# The finding (untrusted data)",
    placeOf(finding),
    ...finding.claims.flatMap((claim) => describeClaim(view, claim)),
    "",
    "# The question (untrusted data)",
    // Its mark differs from a guide's, so that no line of it can pass for one of the project's standards.
    ...linesOf(visible(question)).map((line) => `? ${line}`),
  ];
  return {
    names: ["explainer"],
    model: modelFor(rules.config),
    system: prompt("ask"),
    shared: [await codeOf(view, finding), contextFor([finding.file], rules)],
    instructions: lines.join("\n"),
    tools: toolsFor(view),
    submit: { name: "submit_answer", schema: AnswerSubmission },
    flawIn: ({ answer }) => (answer.trim() === "" ? "the answer was empty" : null),
  };
}
