import { type Assignment, mayStillApply, settlersOf, unassigned } from "../assignments.ts";
import type { Finding } from "../findings/finding.ts";
import type { Reading, ReviewerResponse } from "../reading.ts";
import type { ReviewerResult } from "../report.ts";
import { resultOf } from "../results.ts";
import type { RosterEntry } from "../roster.ts";
import type { Inheritance, ReviewRequest, Survey } from "../survey.ts";
import type { OpinionRequest, SecondOpinion } from "./opinion-record.ts";

/** The name has a space, so that it cannot be confused with an agent called `second-opinion`. */
export const SECOND_OPINION = "second opinion";

/** The result of asking for a second opinion. It is on no roster, so its failure is not a gap, but its findings count. */
export interface Opinion {
  record: SecondOpinion;
  readings: Reading[];
  /** Empty unless it has read in this run. */
  results: ReviewerResult[];
}

const INSTRUCTION_BYTES = 1000;

/** An opinion that has only a status, because nothing was read. */
export const withoutReading = (
  { when, model }: OpinionRequest,
  status: SecondOpinion["status"],
  reason: string | null,
): Opinion => ({
  record: { when, model: model.id, status, reason },
  readings: [],
  results: [],
});

const isItsOwn = (finding: Finding, survey: Survey) => settlersOf(finding, survey).includes(SECOND_OPINION);

const ROSTER_ENTRY: RosterEntry = {
  name: SECOND_OPINION,
  tier: 2,
  builtIn: false,
  instructionBytes: INSTRUCTION_BYTES,
  skip: null,
};

/** The second opinion has no tools with which to read beyond its diff, so it reads the whole change on every pass. */
export const opinionAssignment = ({ model }: OpinionRequest, survey: Survey): Assignment => ({
  ...unassigned(ROSTER_ENTRY, model),
  shardBytes: survey.facts.shardBytes,
  settles: survey.inheritance.findings
    .filter((carried) => mayStillApply(carried) && !carried.unchanged && isItsOwn(carried.finding, survey))
    .map(({ finding }) => finding),
});

export function opinionFrom(
  asked: OpinionRequest,
  assignment: Assignment,
  readings: Reading[],
  headTree: string,
): Opinion {
  const { result, gaps } = resultOf(assignment, { headTree, readings, deferred: [] });
  const { record } = withoutReading(asked, gaps.length > 0 ? "failed" : "reviewed", result.reason);
  return { record, readings, results: [result] };
}

/**
 * The opinion as it would be if it resolved all its earlier findings. `after` asks only when the review would pass, so
 * without this those findings would keep it from ever being asked again.
 */
export function assumingResolved(asked: OpinionRequest, survey: Survey): Opinion {
  const prior = opinionAssignment(asked, survey).settles.map(({ id }) => ({
    id,
    status: "resolved" as const,
    notes: "",
  }));
  const response: ReviewerResponse = {
    highQuality: false,
    summary: "",
    strengths: [],
    claims: [],
    criteria: [],
    notCovered: [],
    readBefore: [],
    receipt: null,
    lookUps: [],
    verdict: "pass",
    prior,
  };
  return {
    ...withoutReading(asked, "reviewed", null),
    readings: [{ reviewer: SECOND_OPINION, shard: 0, responses: [response], failure: null }],
  };
}

/** Whether the same model gave its opinion of this same change in the prior review. */
export const hasReadThis = ({ secondOpinion, prior }: ReviewRequest): boolean =>
  secondOpinion !== undefined && prior?.basis.opinionKey === secondOpinion.key;

const numberOf = ({ id }: Finding): number => Number(id.replace(/\D/g, ""));

/**
 * If the last pass had no second opinion, the opinion's findings on earlier versions were never settled. They are marked
 * as changed, so that it settles them now even if the code is the same as in that pass.
 */
export function withUnsettledOpinions(inheritance: Inheritance, request: ReviewRequest): Inheritance {
  if (!request.secondOpinion || hasReadThis(request)) return inheritance;
  const isUnsettled = (finding: Finding) =>
    finding.reviewers.includes(SECOND_OPINION) && numberOf(finding) <= inheritance.previousLastId;
  const findings = inheritance.findings.map((each) =>
    isUnsettled(each.finding) ? { ...each, unchanged: false } : each,
  );
  return { ...inheritance, findings };
}

export function opinionNotices(
  opinion: Opinion | null | undefined,
  open: readonly Finding[],
  survey: Survey,
): string[] {
  if (opinion?.record.status === "failed") return [`The second opinion failed: ${opinion.record.reason}`];
  if (opinion) return [];
  const ids = open.filter((finding) => isItsOwn(finding, survey)).map(({ id }) => id);
  if (ids.length === 0) return [];
  return [`A second opinion raised ${ids.join(", ")}. Only a pass with --second-opinion can close that.`];
}
