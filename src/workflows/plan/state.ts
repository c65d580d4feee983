import { CancellationScope, patched } from "@temporalio/workflow";
import { NO_USAGE } from "../../gate/cost/usage.ts";
import type { ParsedAnswer } from "../../gate/decisions/answer.ts";
import { planOverview } from "../../gate/decisions/overview.ts";
import type { Answers, Ignored } from "../../gate/decisions/question.ts";
import type { PlanLoop, Raised } from "../../gate/plan/loop.ts";
import { advance, decided, isOpen, type Submitted } from "../../gate/plan/rules.ts";
import type { AcceptedAnswer } from "../decisions/inbox.ts";
import { keepsOverview, postOverview } from "../decisions/page.ts";
import type { Drafting, HandedIn, PlanLoopInput } from "../messages.ts";
import { draftFor } from "./draft.ts";
import { showPlanPage, showSupersededPage } from "./page.ts";

const wordsOf = ({ rule, summary, explanation }: Raised): string[] => [rule, summary, explanation];

/** What one run of a plan's loop knows, and every change that can happen to it. */
export class LoopState {
  /** Null until the first verdict, unless the run takes over an open loop that the server had lost. */
  loop: PlanLoop | null = null;
  readonly answers: Answers;
  /** The blockers, the request and the history, in Markdown. */
  page = "";
  drafting: Drafting | null = null;
  readonly #previous: PlanLoop | null;
  readonly #waitMs: number;
  readonly #startMs: number;
  #draftScope: CancellationScope | null = null;
  /** Each text, with its blockers, that this run's page has shown. */
  readonly #shown = new Set<string>();
  #needsNewRun = false;
  /** The last answer, if that was ignored. */
  #refusal: Ignored | null = null;

  constructor({ previous, first, inherited, waitMs }: PlanLoopInput, startMs: number) {
    this.#previous = previous;
    this.#waitMs = waitMs;
    this.#startMs = startMs;
    const lost = previous && isOpen(previous) ? previous : null;
    const initial = first ? advance(previous, first.submitted) : lost;
    this.answers = initial?.answers ?? { accepted: [], ignored: [] };
    this.page = (first ?? inherited)?.page ?? "";
    this.drafting = (first ?? inherited)?.drafting ?? null;
    if (initial) this.#set(initial, startMs);
  }

  /**
   * The web UI sends a signal to the run whose page is open, and that page may be old. So a run that has shown one
   * verdict never asks about another. It ends, and a new run asks.
   */
  get isSuperseded(): boolean {
    return this.#needsNewRun && this.loop?.state === "escalated";
  }

  get hasEnded(): boolean {
    return this.isSuperseded || (this.loop !== null && !isOpen(this.loop));
  }

  /** The loop that the next verdict follows: this one, or the one that ended before it. */
  get latest(): PlanLoop | null {
    return this.loop ?? this.#previous;
  }

  show(): void {
    if (this.isSuperseded) showSupersededPage();
    else if (this.loop) showPlanPage(this.loop, this.page, this.#refusal);
  }

  postOverview(): void {
    const { loop } = this;
    if (loop) postOverview(planOverview(loop, this.isSuperseded ? "superseded" : loop.state, this.#refusal));
  }

  showRefusal(refusal: Ignored): void {
    this.#refusal = refusal;
    this.show();
    if (keepsOverview()) this.postOverview();
  }

  update(fields: Partial<PlanLoop>): void {
    if (this.loop) this.#set({ ...this.loop, ...fields, version: this.loop.version + 1 }, Date.now());
  }

  takeVerdict(submitted: Submitted): PlanLoop {
    const loop = this.#set(advance(this.latest, submitted), Date.now());
    this.#needsNewRun = loop.state === "escalated" && this.#shown.size > 1 && patched("run-per-question");
    if (!loop.draft) {
      this.#draftScope?.cancel();
      this.#draftScope = null;
    }
    return loop;
  }

  takeHandedIn({ submitted, page, drafting }: HandedIn): PlanLoop {
    this.page = page;
    this.drafting = drafting;
    const loop = this.takeVerdict(submitted);
    this.resumeDraft();
    return this.loop ?? loop;
  }

  /** Why this answer cannot be taken just now. Null when it can. */
  objectionTo({ planHash }: ParsedAnswer): string | null {
    if (this.isSuperseded) return "the plan has been reviewed again since this run showed it";
    if (this.loop?.state !== "escalated") return "no question is open";
    const isForOtherText = planHash !== "" && planHash !== this.loop.latest.text;
    return isForOtherText ? "the plan has escalated again, with another text" : null;
  }

  decide({ choice, by, reason, at, channel }: AcceptedAnswer): void {
    if (choice === "dismiss") return;
    this.#refusal = null;
    this.update(decided({ choice, by, reason, at, channel }));
    this.#startDraft();
  }

  /** Tries again for a draft that failed, or that was pending when the server lost the loop. */
  resumeDraft(): void {
    const status = this.loop?.draft?.status;
    if (status === "failed" || (status === "pending" && !this.#draftScope)) this.#startDraft();
  }

  #set(next: PlanLoop, nowMs: number): PlanLoop {
    this.#shown.add(JSON.stringify([next.latest.text, next.latest.blockers.map(wordsOf)]));
    this.loop = {
      ...next,
      // Counting on from the time puts this loop after those that its command never knew of.
      version: Math.max(next.version, this.#startMs),
      expiresAt: next.expiresAt ?? new Date(nowMs + this.#waitMs).toISOString(),
      answers: this.answers,
    };
    return this.loop;
  }

  #startDraft(): void {
    const choice = this.loop?.decision?.choice;
    if (choice !== "revise" && choice !== "simplify") return;
    this.update({ draft: { status: "pending", text: "", usage: NO_USAGE } });
    const { loop, drafting } = this;
    if (!loop) return;
    const scope = new CancellationScope();
    this.#draftScope = scope;
    void scope
      .run(() => draftFor(loop, choice, drafting))
      .then((draft) => {
        if (this.#draftScope === scope) this.update({ draft });
      });
  }
}
