import { setCurrentDetails, workflowInfo } from "@temporalio/workflow";
import type { Answers } from "../gate/question.ts";
import type { Decision } from "../gate/report.ts";
import { clip, visible } from "../gate/text.ts";

/** Words from a person or a model go in a code block, where none of them is markup. */
export const verbatim = (text: string): string => visible(text).replace(/^/gm, "    ");

export const decisionText = ({ choice, by, at, reason }: Decision): string =>
  verbatim(`${choice} by ${by} at ${at}${reason ? `: ${reason}` : ""}`);

export function howToAnswer(choices: Record<string, string>, deadlineMs: number): string {
  return [
    "### How to answer",
    'Open **More Actions** at the top of this page, choose **Send a Signal**, and pick an answer. Under **Data**, give your reason in double quotes, or `{"reason": "…", "by": "your name"}`.',
    Object.entries(choices)
      .map(([name, description]) => `- **${name}**: ${description}`)
      .join("\n"),
    `The first valid answer wins, until ${new Date(deadlineMs).toUTCString()}. From a terminal: \`review-gate decide ${workflowInfo().workflowId} override --reason "…"\``,
  ].join("\n\n");
}

export const ignoredText = ({ ignored }: Answers): string | false =>
  ignored.length > 0 &&
  `### Ignored answers\n\n${verbatim(ignored.map(({ at, choice, why }) => `${at} ${choice}: ${why}.`).join("\n"))}`;

const PAGE_CHARS = 40_000;

/** Sets what the web UI shows for this workflow. */
export const showPage = (parts: readonly (string | false | null | undefined)[]): void =>
  setCurrentDetails(clip(parts.filter(Boolean).join("\n\n"), PAGE_CHARS));
