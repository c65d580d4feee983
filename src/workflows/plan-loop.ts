import {
  CancellationScope,
  defineQuery,
  defineUpdate,
  executeChild,
  setHandler,
  workflowInfo,
} from "@temporalio/workflow";
import type { PlanLoop } from "../gate/plan.ts";
import { advance, decided, isOpen } from "../gate/plan-rules.ts";
import { NO_USAGE } from "../gate/usage.ts";
import { type Accepted, Desk, records } from "./desk.ts";
import { type Iteration, type PlanLoopInput, STATE_QUERY, SUBMIT_UPDATE } from "./messages.ts";
import { PLAN_CHOICES, showPlanPage } from "./plan-page.ts";
import type { planDraft } from "./plan-review.ts";

/**
 * One plan file's loop: it counts the iterations that commands bring it, escalates the third FAIL, and waits for an
 * answer. It can wait for days across upgrades, so a change to the order of its steps needs `patched`.
 */
export async function planLoop({ previous, first, waitMs }: PlanLoopInput): Promise<PlanLoop> {
  let latest = first;
  let loop = advance(previous, first.submitted);
  let deadlineMs = workflowInfo().startTime.getTime() + waitMs;
  let drafting: CancellationScope | undefined;
  let withdrawn = false;

  const show = () => showPlanPage(loop, latest.page, deadlineMs);
  const desk = new Desk(loop.answers, {
    choices: PLAN_CHOICES,
    objection: () => (loop.state === "escalated" ? null : "no question is open"),
    onIgnored: show,
  });
  const change = (fields: Partial<PlanLoop>) => {
    loop = { ...loop, ...fields, version: loop.version + 1 };
  };

  function draft() {
    const choice = loop.decision?.choice;
    if (choice !== "revise" && choice !== "simplify") return;
    const { plan: path, request, id, version, latest: verdict } = loop;
    const { text, model, budgetUsd, timeoutMs } = latest.drafting;
    const task = { choice, plan: { path, text, request }, blockers: verdict.blockers, model };
    const scope = new CancellationScope();
    const args: Parameters<typeof planDraft> = [{ terms: { runId: id, timeoutMs, fresh: false }, task, budgetUsd }];
    drafting = scope;
    change({ draft: { status: "pending", text: "", usage: NO_USAGE } });
    void scope
      .run(() => executeChild<typeof planDraft>("planDraft", { workflowId: `draft-${id}-${version}`, args }))
      .catch(() => ({ status: "failed" as const, text: "its workflow failed.", usage: NO_USAGE }))
      .then((result) => drafting === scope && change({ draft: result }));
  }

  function act({ choice, by, reason, at, channel }: Accepted) {
    if (choice === "dismiss") return;
    change(decided({ choice, by, reason, at, channel }));
    deadlineMs = Date.now() + waitMs;
    draft();
  }

  function submit(iteration: Iteration): PlanLoop {
    const before = loop;
    [latest, loop] = [iteration, advance(loop, iteration.submitted)];
    if (loop.iteration !== before.iteration) deadlineMs = Date.now() + waitMs;
    if (!loop.draft) {
      drafting?.cancel();
      drafting = undefined;
    } else if (loop.draft.status === "failed") draft();
    return loop;
  }

  function validator({ basedOn, submitted }: Iteration): void {
    const edited = submitted.verdict.text !== loop.latest.text;
    const moved = basedOn !== loop.version || desk.busy || !isOpen(loop) || (edited && loop.state === "escalated");
    if (moved) throw new Error("The loop has moved on.");
  }

  setHandler(defineQuery<PlanLoop>(STATE_QUERY), () => loop, { description: "The loop, and its answers." });
  setHandler(defineUpdate<PlanLoop, [Iteration]>(SUBMIT_UPDATE), submit, {
    validator,
    description: "Sent by `review-gate plan`.",
  });
  CancellationScope.current().cancelRequested.catch(() => {
    withdrawn = true;
  });

  return CancellationScope.nonCancellable(async () => {
    if (loop.draft && loop.draft.status !== "ready") draft();
    for (;;) {
      const { version } = loop;
      show();
      // The history has it too, and the next command files it from there.
      await records.archivePlan(loop).catch(() => {});
      if (!isOpen(loop) && loop.version === version) return loop;
      const { expired } = await desk.serve(deadlineMs, () => withdrawn || loop.version !== version, act);
      if (isOpen(loop) && (expired || withdrawn)) change({ state: expired ? "expired" : "cancelled" });
    }
  });
}
