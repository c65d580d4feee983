import { LIMITS } from "../limits.ts";
import { fitting } from "../payload.ts";
import { POLICIES } from "../policies/index.ts";
import { type Assignment, rosterOf, settlersOf, unassigned } from "./assignments.ts";
import { blockersOf, conclude } from "./conclusion.ts";
import { shortOfCoverage } from "./coverage.ts";
import { consolidate } from "./findings/consolidate.ts";
import type { Claim, Finding } from "./findings/finding.ts";
import { isOpen } from "./findings/merge.ts";
import { gapsOf } from "./gaps.ts";
import { allLookUps } from "./look-ups.ts";
import type { Reading, Unread } from "./reading.ts";
import type { Basis, Gap, Report, ReviewerResult } from "./report.ts";
import { type AssignmentResult, resultOf } from "./results.ts";
import { invoked } from "./roster.ts";
import { type Opinion, opinionNotices } from "./stages/opinion.ts";
import type { Trial } from "./stages/proof.ts";
import type { RosterSubmission } from "./submission.ts";
import type { ReviewRequest, Survey } from "./survey.ts";

/** The part of a report that the rules decide. */
export interface Judgement
  extends Pick<
      Report,
      | "outcome"
      | "verdict"
      | "justification"
      | "pass"
      | "cause"
      | "gaps"
      | "reviewers"
      | "findings"
      | "dropped"
      | "notices"
      | "assessment"
      | "secondOpinion"
    >,
    Pick<Basis, "lastId" | "dormant" | "lookUps"> {
  unread: Unread[];
}

/** Everything that a verdict is a function of. */
export interface Evidence {
  request: Pick<ReviewRequest, "only" | "checksOnly">;
  planner: RosterSubmission | null;
  survey: Survey;
  headTree: string;
  assignments: readonly Assignment[];
  readings: readonly Reading[];
  /** Reviewers that `--gated` held back. */
  deferred: readonly string[];
  /** What came of `--prove`'s experiments. */
  trials?: readonly Trial[];
  opinion?: Opinion | null;
}

const NOT_SHOWN: Gap = {
  cause: "not-covered",
  reason:
    "was not shown all that has changed. That is a fault in review-gate: run it again with --full, and report it.",
};

/** Each reviewer's result. A reviewer that seems to have finished, but whose receipts fall short, has failed. */
function verifiedResults(evidence: Evidence): AssignmentResult[] {
  const { request, survey, planner, headTree, readings, assignments } = evidence;
  const required = invoked(rosterOf(request, survey, planner)).filter(({ asideBytes }) => !asideBytes);
  const short = shortOfCoverage(required, survey, headTree, readings);
  const forgotten = required
    .filter(({ name }) => !assignments.some((each) => each.name === name))
    .map((reviewer) => unassigned(reviewer, survey.settings.model));
  return [...assignments, ...forgotten].map((assignment) => {
    const reported = resultOf(assignment, evidence);
    if (!short.includes(assignment.name) || reported.gaps.length > 0) return reported;
    const result: ReviewerResult = {
      ...reported.result,
      status: "failed",
      reason: NOT_SHOWN.reason,
      readTree: null,
    };
    return { ...reported, result, gaps: [NOT_SHOWN] };
  });
}

/** Names each reviewer that said pass while a blocking finding of its own is open. */
function contradictionNotices(reviewers: readonly ReviewerResult[], open: readonly Finding[]): string[] {
  return reviewers.flatMap(({ name, verdict }) => {
    const isOwnBlocker = (claim: Claim) => claim.reviewer === name && claim.severity === "blocking";
    const ids = open.filter(({ claims }) => claims.some(isOwnBlocker)).map(({ id }) => id);
    if (verdict !== "pass" || ids.length === 0) return [];
    return `Contradiction: ${name} said pass, but its blocking finding stands (${ids.join(", ")}).`;
  });
}

const unorderedNotices = (open: readonly Finding[]): string[] =>
  open
    .filter(({ severity }) => severity === "unordered")
    .map(({ id, label }) => `${id} is unordered: its label "${label}" is on no known scale. Rate it under labels.`);

/** Decides the findings, the verdict and the outcome of a review. */
export function judge(evidence: Evidence): Judgement {
  const { survey, trials, opinion } = evidence;
  const { fix } = survey.inheritance;
  const policy = POLICIES[survey.settings.policy];

  const results = verifiedResults(evidence);
  const reviewers = results.map(({ result }) => result);
  const readings = [...evidence.readings, ...(opinion?.readings ?? [])];
  const readers = [...reviewers, ...(opinion?.results ?? [])];
  const { findings, dropped, dormant, lastId } = consolidate(survey, readings, readers, trials);
  const open = findings.filter(isOpen);

  // The report must fit in one payload. The verdict still counts the findings that it has no room for.
  const room = { bytes: LIMITS.findingsBytes };
  const listedFindings = fitting(findings, room);
  const listedDropped = fitting(dropped, room);
  const unlisted = findings.length + dropped.length - listedFindings.length - listedDropped.length;
  const listedOpen = listedFindings.filter(isOpen);

  const gaps = gapsOf(survey, results, unlisted);
  const complete = gaps.length === 0;

  const earlierLookUps = fix ? fix.lookUps : [];
  const newLookUps = readings.flatMap(({ responses }) => responses.map(({ lookUps }) => lookUps));
  return {
    assessment: policy.assess?.(survey) ?? null,
    ...conclude(survey.settings, { open, reviewers, complete }),
    pass: fix?.pass ?? "first",
    cause: gaps[0]?.cause ?? null,
    gaps,
    // Findings that the report has no room for can only be found again by reading again.
    reviewers: unlisted > 0 ? reviewers.map((each) => ({ ...each, readTree: null })) : reviewers,
    secondOpinion: opinion?.record ?? null,
    findings: listedFindings,
    dropped: listedDropped,
    notices: [
      ...survey.notices,
      ...opinionNotices(opinion, open, survey),
      ...contradictionNotices(reviewers, listedOpen),
      ...unorderedNotices(listedOpen),
    ],
    lastId,
    dormant,
    lookUps: allLookUps([earlierLookUps, ...newLookUps]),
    unread: results.flatMap(({ unread }) => unread),
  };
}

/** Under `--gated`: whether what the reviewers so far have found makes the next stage wait for a fix. */
export function holdsBack(next: readonly Assignment[], evidence: Evidence): boolean {
  const { survey } = evidence;
  const { findings, reviewers } = judge(evidence);
  // A later stage's own earlier findings do not count, or it would never get to close them.
  const hasRun = (name: string) => evidence.assignments.some((each) => each.name === name);
  const open = findings.filter((finding) => isOpen(finding) && settlersOf(finding, survey).every(hasRun));
  const blockers = blockersOf(survey.settings, { open, reviewers, complete: true });
  if (blockers.length === 0) return false;
  // The docs wait for any verdict that blocks. The other code tiers wait only for a blocking finding.
  return next.every(({ tier }) => tier === "doc") || blockers.some(({ severity }) => severity === "blocking");
}
