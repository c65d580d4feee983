import { executeChild } from "@temporalio/workflow";
import { firstRequestUsd } from "../gate/asking.ts";
import type { Audit, AuditShard } from "../gate/audit.ts";
import { type AuditPlan, addGaps, type PlannedShard, recordShard } from "../gate/audit-rules.ts";
import { sum } from "../gate/collections.ts";
import { deepestMessage } from "../gate/errors.ts";
import type { Gap } from "../gate/report.ts";
import type { Job, ReviewRequest } from "../gate/survey.ts";
import { addUsage, dollars } from "../gate/usage.ts";
import type { openBoard } from "./board.ts";
import type { Budget } from "./budget.ts";
import type { ReviewResult } from "./messages.ts";
import type { review } from "./review.ts";

interface Auditing {
  job: Job;
  plan: AuditPlan;
  state: Audit;
  budget: Budget;
  board: ReturnType<typeof openBoard>;
}

/** A review that outgrows its grant is run again with twice as much, and the memo has what it paid for. */
export async function auditShard(
  { job, plan, state, budget, board }: Auditing,
  shard: AuditShard,
  { slice, bytes }: PlannedShard,
): Promise<void> {
  const each = plan.roster.map(({ model, instructionBytes }) => firstRequestUsd(model, bytes + instructionBytes));
  const overBudget: Gap = {
    cause: "budget",
    reason: `The budget of ${dollars(plan.budgetUsd)} ran out. The next audit starts with what is left, or raise --budget.`,
  };
  const request: ReviewRequest = {
    job: { ...job, snapshot: { ...job.snapshot, audit: { slice } } },
    only: plan.roster.map(({ name }) => name),
    ...{ gated: false, checksOnly: false, allowEmpty: false, full: true, check: false, prior: null, dismissed: [] },
  };

  for (
    let [wanted, least] = [sum(each), Math.max(...each)];
    budget.canAfford(least);
    [wanted, least] = [2 * wanted, wanted]
  ) {
    const workflowId = `${job.runId}-shard-${slice[0]}`;
    const result = await budget.spend<ReviewResult | null>(
      Math.min(wanted, 0.999 * (budget.totalUsd - budget.spentUsd)),
      (grantUsd) =>
        executeChild<typeof review>("review", {
          workflowId,
          args: [{ ...request, grantUsd }],
          staticSummary: `Audit from file ${slice[0] + 1}`,
        }).then(
          (result) => ({ result, spentUsd: result.spentUsd ?? grantUsd }),
          (error) => {
            addGaps(state, [{ cause: "error", reason: `From ${shard.first}: ${deepestMessage(error)}` }]);
            return { result: null, spentUsd: grantUsd };
          },
        ),
    );
    if (!result) return;
    const { judgement, usage } = result;
    state.usage = addUsage(state.usage, usage);
    const starved = judgement.gaps.some(({ cause }) => cause === "budget");
    if (starved && budget.canAfford(wanted)) continue;
    recordShard(
      state,
      shard,
      { ...judgement, gaps: judgement.gaps.map((gap) => (gap.cause === "budget" ? overBudget : gap)) },
      Date.now(),
    );
    for (const { name: reviewer, status } of judgement.reviewers) {
      const findings = judgement.findings.filter(({ reviewers }) => reviewers.includes(reviewer)).length;
      board.record({ reviewer, findings, failure: (status === "failed" && judgement.gaps[0]) || null, costUsd: 0 });
    }
    return;
  }
  addGaps(state, [overBudget]);
}
