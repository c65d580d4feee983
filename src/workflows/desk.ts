import {
  condition,
  defineSignal,
  proxyLocalActivities,
  setDefaultSignalHandler,
  setHandler,
} from "@temporalio/workflow";
import type { WaitActivities } from "../activities/types.ts";
import { type Answer, CHOICES, type Choice, readAnswer } from "../gate/answer.ts";
import type { Answers } from "../gate/question.ts";
import { clip, oneLine } from "../gate/text.ts";

const IGNORED_KEPT = 10;

export const records = proxyLocalActivities<WaitActivities>({
  startToCloseTimeout: "10s",
  scheduleToCloseTimeout: "30s",
  retry: { maximumAttempts: 3, initialInterval: "200ms" },
});

export type Accepted = Answer & { at: string };

interface Terms {
  /** The answers that may be given here, with the description that the web UI shows. */
  choices: Partial<Record<Choice, string>>;
  /** Why this answer cannot be taken just now; null when it can. */
  objection(answer: Answer): string | null;
  onIgnored(): void;
}

/** Takes people's answers, which are signals. One that is not valid when it arrives is ignored, never kept for later. */
export class Desk {
  readonly answers: Answers;
  readonly #terms: Terms;
  readonly #inbox: { answer: Answer; index: number }[] = [];
  #signals = 0;

  constructor(answers: Answers, terms: Terms) {
    this.answers = answers;
    this.#terms = terms;
    // This comes first so that signals which beat the first task are taken in the order they were sent.
    setDefaultSignalHandler((name, ...payloads) => this.#receive(name, payloads));
    for (const [name, description] of Object.entries(terms.choices)) {
      setHandler(defineSignal<unknown[]>(name), (...payloads) => this.#receive(name, payloads), { description });
    }
  }

  /** An answer has arrived and is not yet acted on. */
  get busy(): boolean {
    return this.#inbox.length > 0;
  }

  /**
   * Waits for an answer, the deadline or an interruption. It gives `act` each valid answer that was sent in time, and
   * says whether the deadline has passed with none.
   */
  async serve(
    deadlineMs: number,
    interrupted: () => boolean,
    act: (answer: Accepted) => void,
  ): Promise<{ expired: boolean }> {
    const woken = () => this.busy || interrupted();
    if (!woken() && Date.now() < deadlineMs) await condition(woken, deadlineMs - Date.now());
    let acted = false;
    for (let next = this.#inbox[0]; next; next = this.#inbox[0]) {
      const { answer, index } = next;
      const postmark = await records.postmarkOf(index).catch(() => ({ atMs: Date.now(), identity: "" }));
      const objection =
        postmark.atMs > deadlineMs ? "it came after the question had expired" : this.#terms.objection(answer);
      this.#inbox.shift();
      if (objection) this.#ignore(answer, objection);
      else {
        this.answers.accepted.push(answer.receipt);
        act({
          ...answer,
          by: answer.by || clip(oneLine(postmark.identity), 200) || "unknown",
          at: new Date(postmark.atMs).toISOString(),
        });
        acted = true;
      }
    }
    return { expired: !acted && !interrupted() && Date.now() >= deadlineMs };
  }

  #receive(name: string, payloads: unknown[]): void {
    const index = this.#signals++;
    const choice = CHOICES.find((each) => each === name);
    const { answer, problem } = readAnswer(choice ?? "cancel", payloads);
    const offered = Object.keys(this.#terms.choices);
    const why = offered.includes(name)
      ? (problem ?? this.#terms.objection(answer))
      : `the answers here are ${offered.join(", ")}`;
    if (why) this.#ignore({ ...answer, choice: clip(oneLine(name), 40) }, why);
    else this.#inbox.push({ answer, index });
  }

  #ignore({ choice, receipt }: { choice: string; receipt: string }, why: string): void {
    this.answers.ignored = [...this.answers.ignored, { choice, why, receipt, at: new Date().toISOString() }].slice(
      -IGNORED_KEPT,
    );
    this.#terms.onIgnored();
  }
}
