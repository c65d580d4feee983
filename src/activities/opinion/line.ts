import { ApplicationFailure, Context } from "@temporalio/activity";
import { messageOf } from "../../gate/errors.ts";
import type { Price } from "../../gate/prices.ts";
import type { Gap } from "../../gate/report.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { reused, worstCaseUsd } from "../../gate/usage.ts";
import type { Terms } from "../model/asker.ts";
import type { Request } from "../model/brief.ts";
import type { Line } from "../model/conversation.ts";
import { withoutCredentials } from "../model/errors.ts";
import { memoIn, type Turn } from "../model/memo.ts";
import type { Meter } from "../model/meter.ts";
import { chatRequest, complete, OUTPUT_TOKENS, turnOf } from "./chat.ts";
import { type Endpoint, isClaude } from "./endpoint.ts";

/** Fewer than a reviewer gets: the review does not depend on it, and should not wait long for it. */
const ATTEMPTS = 3;

/** Never a cause that is permanent for the other reviewers, or it would stop them too. */
const failure = (reason: string): { gap: Gap } => ({ gap: { cause: "error", reason } });

function failed(error: unknown, { key }: Endpoint, meter: Meter): { gap: Gap } {
  const status = error instanceof Error && "status" in error ? Number(error.status) : 0;
  const message = clip(oneLine(withoutCredentials(messageOf(error), { KEY: key })), 300).replace(/\.$/, "");
  if (status >= 400 && status < 500 && ![408, 409, 429].includes(status))
    return failure(`its endpoint refused the request (${message}). Check the REVIEW_GATE_OPINION variables.`);
  const nonRetryable = Context.current().info.attempt >= ATTEMPTS;
  throw ApplicationFailure.create({ type: "ModelUnavailable", message, details: [meter.spend], nonRetryable });
}

/** The other family's model, for a conversation of one turn: memoised, and within the meter's grant. */
export function openLine(home: string, endpoint: Endpoint, terms: Terms & { price: Price }, meter: Meter): Line {
  const { cancellationSignal } = Context.current();
  const memo = memoIn(home, endpoint.url);
  let key = "";
  let paid: Turn | null = null;

  async function recall(request: Request): Promise<Turn | null> {
    const turn = await memo.recall(memo.keyOf(request));
    return terms.fresh && turn?.runId !== terms.runId ? null : turn;
  }

  async function pay(request: ReturnType<typeof chatRequest>, worstUsd: number): ReturnType<Line["next"]> {
    const deadline = AbortSignal.timeout(Math.max(0, terms.timeoutMs - meter.elapsedMs));
    const settle = meter.hold(worstUsd, terms.price);
    try {
      const completion = await complete(endpoint, request, AbortSignal.any([cancellationSignal, deadline]));
      paid = { ...turnOf(completion, request), runId: terms.runId };
      settle(paid.tokens, true);
      return isClaude(completion.model) ? failure("its endpoint answered with a Claude model. Choose another.") : paid;
    } catch (error) {
      settle(null, error instanceof Error && "status" in error && error.status !== undefined);
      if (Context.current().cancellationDetails?.workerShutdown) throw cancellationSignal.reason;
      if (cancellationSignal.aborted) return { gap: { cause: "stopped", reason: "it was stopped." } };
      if (!deadline.aborted) return failed(error, endpoint, meter);
      return failure(`it did not answer within ${terms.timeoutMs / 1000} s. Run it again, or raise --timeout.`);
    }
  }

  return {
    async next(request, mostTokens) {
      key = memo.keyOf(request);
      const known = await recall(request);
      if (known && known.runId !== terms.runId) meter.record(reused(known.tokens, terms.price));
      if (known) return known;
      const worstUsd = worstCaseUsd(mostTokens, OUTPUT_TOKENS, terms.price);
      return meter.affords(worstUsd) ? pay(chatRequest(request), worstUsd) : { needsUsd: worstUsd };
    },
    isMemoised: async (request) => (await recall(request)) !== null,
    async keep() {
      if (paid) await memo.keep(key, paid);
    },
    forget: () => memo.forget([key]),
    nearTimeLimit: () => false,
  };
}
