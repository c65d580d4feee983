import { FRAME_BYTES } from "./asking.ts";
import { type Assignment, sittingsOf } from "./assignments.ts";
import { sum } from "./collections.ts";
import type { Preview } from "./progress.ts";
import { costUsd, promptTokens } from "./usage.ts";

/** Thinking included. It is a guess: no real model was measured for it. */
const ANSWER_TOKENS = 2000;

export const roughTokens = (bytes: number): number => Math.ceil(bytes / 4);

export function estimate(assignments: readonly Assignment[]): Preview["estimate"] {
  const sittings = sittingsOf(assignments).map(({ bytes, seats }) => {
    const prefix = roughTokens(bytes + FRAME_BYTES);
    const tokens = {
      cacheWriteTokens: prefix,
      cacheReadTokens: seats.length > 1 ? prefix * seats.length : 0,
      inputTokens: roughTokens(sum(seats.map(({ instructionBytes }) => instructionBytes))),
      outputTokens: ANSWER_TOKENS * seats.length,
    };
    // The surcharge for a long prompt goes by one request, and no shard is that long.
    return { tokens: promptTokens(tokens), usd: costUsd(tokens, { ...seats[0].model.price, longPrompt: undefined }) };
  });
  return { inputTokens: sum(sittings.map(({ tokens }) => tokens)), costUsd: sum(sittings.map(({ usd }) => usd)) };
}
