import type { Usage as ApiUsage } from "@anthropic-ai/sdk/resources";
import { Context } from "@temporalio/activity";
import type { Grant, Spend } from "../../gate/asking.ts";
import type { Price } from "../../gate/prices.ts";
import type { Usage } from "../../gate/report.ts";
import { addUsage, costUsd, NO_USAGE, paidFor, type Tokens } from "../../gate/usage.ts";

const HEARTBEAT_MS = 1000;

/** Faster than any model writes. It bounds the bill for a stream that broke before it reported one. */
const MOST_TOKENS_PER_MS = 0.5;

export const tokensOf = (usage: Partial<ApiUsage> | undefined): Tokens => ({
  inputTokens: usage?.input_tokens ?? 0,
  cacheWriteTokens: usage?.cache_creation_input_tokens ?? 0,
  cacheReadTokens: usage?.cache_read_input_tokens ?? 0,
  outputTokens: usage?.output_tokens ?? 0,
});

/** The money and time that an activity has used. It travels in heartbeats, so a retry on any worker goes on from it. */
export class Meter {
  spend: Spend;
  readonly #context = Context.current();
  readonly #startedAt: number;
  readonly #grant: Grant;
  readonly #onSpend: (usd: number) => void;
  readonly #timer = setInterval(() => this.#beat(), HEARTBEAT_MS);

  constructor(grant: Grant, onSpend: (usd: number) => void) {
    const earlier: (Spend & { elapsedMs: number }) | undefined = this.#context.info.heartbeatDetails;
    this.spend = { usage: earlier?.usage ?? NO_USAGE, unknownUsd: earlier?.unknownUsd ?? 0 };
    this.#startedAt = Date.now() - (earlier?.elapsedMs ?? 0);
    this.#grant = grant;
    this.#onSpend = onSpend;
  }

  /** Waits between attempts do not count. */
  get elapsedMs(): number {
    return Date.now() - this.#startedAt;
  }

  affords(usd: number): boolean {
    return this.spend.usage.costUsd + this.spend.unknownUsd + usd <= this.#grant.usd;
  }

  record(usage: Usage, unknownUsd = 0): void {
    this.spend = {
      usage: addUsage(this.spend.usage, usage),
      unknownUsd: Math.max(0, this.spend.unknownUsd + unknownUsd),
    };
    if (usage.costUsd > 0) this.#onSpend(usage.costUsd);
    this.#beat();
  }

  /** Holds a request's worst case, which stays spent if this worker dies, until the returned function settles it. */
  hold(worstUsd: number, price: Price): (tokens: Tokens | null, finished: boolean) => void {
    const sentAt = Date.now();
    this.record(NO_USAGE, worstUsd);
    return (tokens, finished) => {
      const unseenUsd = costUsd({ outputTokens: (Date.now() - sentAt) * MOST_TOKENS_PER_MS }, price);
      const usage = tokens ? paidFor(tokens, price) : NO_USAGE;
      this.record(usage, (finished ? 0 : Math.min(worstUsd - usage.costUsd, unseenUsd)) - worstUsd);
    };
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#beat();
  }

  #beat(): void {
    this.#context.heartbeat({ ...this.spend, elapsedMs: this.elapsedMs });
  }
}
