import { assign, rosterOf } from "../../gate/assignments.ts";
import { judge } from "../../gate/judge.ts";
import { withoutReading } from "../../gate/opinion.ts";
import type { Gap, Report } from "../../gate/report.ts";
import { NO_USAGE } from "../../gate/usage.ts";
import { assemble, identify } from "../review/assemble.ts";
import { type Prepared, requestFor } from "../review/prepare.ts";
import { refuseIfEmpty } from "../review/review.ts";
import type { Session } from "../session.ts";

/** Why the reviewer did not finish, if this very change has been put to it before. */
function earlierGap({ reviewers, gaps }: Report, name: string): Gap | undefined {
  const reason = reviewers.find((each) => each.name === name)?.reason;
  const gap = reason ? gaps.find((each) => each.reason.endsWith(reason)) : undefined;
  return gap && reason ? { cause: gap.cause, reason } : undefined;
}

/**
 * Judges the change by the checks and the prior alone: no model, no key and no Temporal. Whoever still has something
 * to read leaves a gap, so it passes only what a whole review has covered.
 */
export async function judgeUnheard(session: Session, prepared: Prepared, why: Gap): Promise<Report> {
  await refuseIfEmpty(prepared);
  const request = await requestFor(session, {
    ...prepared,
    options: { ...prepared.options, fresh: false, full: false },
  });
  const last = await prepared.ledger.latest("review", { track: prepared.track });
  const same = last?.basis.key === prepared.key ? last : null;
  const survey = await session.surveys(request);
  const planner = survey.inheritance.fix?.planner ?? null;
  const assignments = assign(rosterOf(request, survey, planner), survey);
  const readings = assignments.flatMap(({ name, shardBytes }) =>
    shardBytes.map((_, shard) => ({
      reviewer: name,
      shard,
      answers: [],
      failure: (same && earlierGap(same, name)) ?? why,
    })),
  );
  const deferred = same?.reviewers.filter(({ status }) => status === "deferred").map(({ name }) => name) ?? [];
  const opinion = request.secondOpinion && withoutReading(request.secondOpinion, "failed", why.reason);
  const judgement = judge({
    survey,
    headTree: request.job.snapshot.headTree,
    assignments,
    readings,
    deferred,
    opinion,
  });
  const report = identify(await assemble(prepared, survey, { judgement, planner, usage: NO_USAGE }), prepared, last);
  // Open findings go back to their reviewers only when the tree differs from the prior's, and nobody has read this one.
  const headTree = last && readings.length > 0 ? last.basis.headTree : report.basis.headTree;
  return { ...report, basis: { ...report.basis, headTree } };
}
