import type { CommandOutcome, Reply } from "../../gate/publishing/reply.ts";
import { clip } from "../../gate/text.ts";
import { block, blocks, code, inline } from "../markdown/text.ts";

/** One reply may hold five answers, and escaping can make each several times as long. */
const ANSWER_CHARS = 9000;
const REASON_CHARS = 400;

/** The model's answer, or why there is none. */
export type AskResult = { answer: string; stands: boolean } | { why: string };

export function outcomeText(outcome: Exclude<CommandOutcome, { kind: "question" }>): string {
  if (outcome.kind === "done") return inline(outcome.text);
  const command = outcome.word ? code(outcome.word) : "A command";
  return `${command} was not honoured: ${inline(clip(outcome.why, REASON_CHARS))}.`;
}

/** The Markdown is never cut, since that could leave a code block open. */
function fittingBlock(text: string): string {
  const markdown = block(text);
  return markdown.length <= ANSWER_CHARS ? markdown : fittingBlock(clip(text, Math.floor(text.length * 0.8)));
}

export function answerText(finding: string, result: AskResult): string {
  const id = inline(finding);
  if ("why" in result) return `There is no answer about ${id}: ${inline(clip(result.why, REASON_CHARS))}`;
  if (result.stands) return blocks([`**${id} stands.** The reviewer's answer:`, fittingBlock(result.answer)]);
  return blocks([
    `**The reviewer concedes ${id}.** Its answer:`,
    fittingBlock(result.answer),
    `An answer changes no verdict. If you agree, write ${code(`/review-gate dismiss ${finding} <reason>`)}`,
  ]);
}

/** `parts` has the text for each command, in order. In the conversation, a reply says which comment it is for. */
export const replyComment = ({ to, by, at }: Reply, parts: readonly string[]): string =>
  blocks([to.thread === undefined && inline(`To the comment of ${by} at ${at}:`), ...parts]);
