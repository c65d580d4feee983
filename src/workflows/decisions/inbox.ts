import {
  CancellationScope,
  condition,
  defineQuery,
  defineSignal,
  patched,
  proxyLocalActivities,
  setDefaultSignalHandler,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { SignalOrigin, WaitActivities } from "../../activities/types.ts";
import { CHOICES, type Choice, ONE_ID, type ParsedAnswer, readAnswer } from "../../gate/decisions/answer.ts";
import type { Answers, Ignored } from "../../gate/decisions/question.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { STATE_QUERY } from "../messages.ts";

const IGNORED_KEPT = 10;

export const localActivities = proxyLocalActivities<WaitActivities>({
  startToCloseTimeout: "10s",
  scheduleToCloseTimeout: "30s",
  retry: { maximumAttempts: 3, initialInterval: "200ms" },
});

/** An answer does not count until its origin is known, so looking that up is worth a long try. */
const { postmarkOf: originOfSignal } = proxyLocalActivities<WaitActivities>({
  startToCloseTimeout: "10s",
  scheduleToCloseTimeout: "5m",
  retry: { maximumAttempts: 20, initialInterval: "200ms", maximumInterval: "10s" },
});

const UNCHECKED = "its sender could not be checked. Send it again";
const UNTRUSTED = "it did not come through `review-gate decide`, the link to the web UI, or `review-gate serve`";

/** An untrusted client that poses as a worker can put a copy of another signal's origin in the history. */
function isTrusted(name: string, { atMs, vouchedName = name }: SignalOrigin): boolean {
  return vouchedName === name && atMs >= workflowInfo().startTime.getTime();
}

function objectionToTime({ atMs, afterCancel }: SignalOrigin, deadlineMs: number): string | null {
  if (atMs > deadlineMs) return "it came after the question had expired";
  return afterCancel ? "it came after the question had been cancelled" : null;
}

function read(choice: Choice, payloads: unknown[]): ReturnType<typeof readAnswer> {
  if (choice === "dismiss" && !patched("dismiss-several")) return readAnswer(choice, payloads, ONE_ID);
  return readAnswer(choice, payloads);
}

export type AcceptedAnswer = ParsedAnswer & { at: string };

interface InboxOptions {
  /** The answers that may be given here, with the description that the web UI shows. */
  choices: Partial<Record<Choice, string>>;
  /** Why this answer cannot be taken just now. Null when it can. */
  objection(answer: ParsedAnswer): string | null;
  onIgnored(refusal: Ignored): void;
}

interface Pending {
  answer: ParsedAnswer;
  /** The signal's name as it was typed, and its place among the workflow's signals. */
  name: string;
  index: number;
}

/** Takes people's answers, which are signals. One that is not valid when it arrives is ignored, never kept for later. */
export class AnswerInbox {
  readonly #answers: Answers;
  readonly #options: InboxOptions;
  readonly #pending: Pending[] = [];
  #signals = 0;
  #isActing = false;
  #isCancelled = false;

  constructor(answers: Answers, options: InboxOptions) {
    this.#answers = answers;
    this.#options = options;
    CancellationScope.current().cancelRequested.catch(() => {
      this.#isCancelled = true;
    });
    // This comes first so that signals which beat the first task are taken in the order they were sent.
    setDefaultSignalHandler((name, ...payloads) => this.#receive(name, payloads));
    for (const [name, description] of Object.entries(options.choices)) {
      setHandler(defineSignal<unknown[]>(name), (...payloads) => this.#receive(name, payloads), { description });
    }
  }

  /** An answer has arrived and is not yet acted on. */
  get isBusy(): boolean {
    return this.#pending.length > 0 || this.#isActing;
  }

  /** Lets clients read the state, but not while an answer that they may have sent is being checked. */
  answerQueries(state: () => object): void {
    const description = "The state and the answers; null while an answer is being checked.";
    setHandler(defineQuery(STATE_QUERY), () => (this.isBusy ? null : state()), { description });
  }

  /**
   * Waits for an answer, the deadline, the workflow's cancellation or an interruption, and gives `act` each valid answer
   * that was sent in time. It says why the question is over, if it is.
   */
  async takeAnswers(
    deadlineMs: number,
    isInterrupted: () => boolean,
    act: (answer: AcceptedAnswer) => void | Promise<void>,
  ): Promise<"expired" | "cancelled" | null> {
    const isWoken = () => this.isBusy || this.#isCancelled || isInterrupted();
    if (!isWoken() && Date.now() < deadlineMs) await condition(isWoken, deadlineMs - Date.now());

    let hasActed = false;
    for (let next = this.#pending[0]; next; next = this.#pending[0]) {
      const origin = await originOfSignal(next.index).catch(() => null);
      this.#pending.shift();
      const accepted = this.#accept(next, origin, deadlineMs);
      if (!accepted) continue;
      this.#isActing = true;
      await act(accepted);
      this.#isActing = false;
      hasActed = true;
    }

    if (!hasActed && !isInterrupted() && Date.now() >= deadlineMs) return "expired";
    return this.#isCancelled ? "cancelled" : null;
  }

  #accept({ answer, name }: Pending, origin: SignalOrigin | null, deadlineMs: number): AcceptedAnswer | null {
    if (!origin) return this.#ignore(answer, UNCHECKED);
    if (!isTrusted(name, origin)) return this.#ignore(answer, UNTRUSTED);
    const objection = this.#options.objection(answer) ?? objectionToTime(origin, deadlineMs);
    if (objection) return this.#ignore(answer, objection);
    if (answer.receipt) this.#answers.accepted.push(answer.receipt);
    return {
      ...answer,
      by: answer.by || clip(oneLine(origin.identity), 200) || "unknown",
      at: new Date(origin.atMs).toISOString(),
    };
  }

  #receive(name: string, payloads: unknown[]): void {
    const index = this.#signals++;
    // With no worker the web UI has no list of signals, and the name is typed.
    const choice = CHOICES.find((each) => each === name.trim().toLowerCase());
    const { answer, problem } = read(choice ?? "cancel", payloads);
    const offered = Object.keys(this.#options.choices);
    const isOffered = choice !== undefined && offered.includes(choice);
    const why = isOffered ? (problem ?? this.#options.objection(answer)) : `the answers here are ${offered.join(", ")}`;
    if (why) this.#ignore({ ...answer, choice: clip(oneLine(name), 40) }, why);
    else this.#pending.push({ answer, name, index });
  }

  #ignore({ choice, receipt }: { choice: string; receipt: string }, why: string): null {
    const refusal = { choice, why, receipt, at: new Date().toISOString() };
    this.#answers.ignored = [...this.#answers.ignored, refusal].slice(-IGNORED_KEPT);
    this.#options.onIgnored(refusal);
    return null;
  }
}
