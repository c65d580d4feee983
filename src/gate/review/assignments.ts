import { unique } from "../collections.ts";
import type { Model } from "../cost/prices.ts";
import { dismissalOf } from "../decisions/dismissal.ts";
import { POLICIES } from "../policies/index.ts";
import type { Claim, Finding } from "./findings/finding.ts";
import { isAboveMinor } from "./findings/severity.ts";
import type { ReviewerResult } from "./report.ts";
import { isCheck } from "./reviewer.ts";
import { areaReviewers, byTier, followPlanner, type RosterEntry, rosterEntry, withAreaReviewers } from "./roster.ts";
import type { RosterSubmission } from "./submission.ts";
import type { Carried, Facts, ReviewRequest, Survey } from "./survey.ts";

/** How a reviewer reads a shard: in the joint conversation, in its own, or not at all. */
type ShardMode = "joint" | "own" | "unread";

/** What one roster entry has to do in this run. */
export interface Assignment extends RosterEntry {
  model: Model;
  /** Whether it takes part in the joint conversation, instead of having its own. */
  joint: boolean;
  /** The tree that its delta runs from; null for the whole change. */
  from: string | null;
  /** On a fix pass, the last tree that it completely read. */
  lastRead: string | null;
  /** The size of each shard of its diff. Empty when it is skipped, or keeps its earlier result. */
  shardBytes: number[];
  /** Where the config has areas, how it reads each of those shards. Otherwise it reads them all, as `joint` says. */
  shardModes?: ShardMode[];
  /** Its own open findings, which it is to settle. */
  settles: Finding[];
  /** Its result on the earlier pass, which this one builds on. */
  earlier: ReviewerResult | null;
}

/** A delta of at most this many lines is "contained": small enough to leave to some of the reviewers. */
const CONTAINED_LINES = 80;

/** The reviewer who must read the fix for a finding, by the clause that the finding cites. */
const REVIEWER_OF_CLAUSE = new Map([
  ["secure-by-design", "security-reviewer"],
  ["operationally-honest", "security-reviewer"],
  ["correct", "test-reviewer"],
  ["tested-as-spec", "test-reviewer"],
  ["fit-for-purpose", "code-quality-reviewer"],
  ["legible-cold", "code-quality-reviewer"],
  ["consistent-with-codebase", "code-quality-reviewer"],
  ["spec-grounded", "doc-reviewer"],
  ["human-maintainable", "doc-reviewer"],
]);

const policyOf = ({ settings }: Survey) => POLICIES[settings.policy];

/** The reviewers who must close a finding: all who rated it above minor, unless the policy names one for every finding. */
export function settlersOf(finding: Finding, survey: Survey): string[] {
  const claims = finding.claims.filter((claim) => isAboveMinor(claim) && !isCheck(claim.reviewer));
  const { settler } = policyOf(survey);
  return unique(claims.map(({ reviewer }) => settler ?? reviewer));
}

/** Whether the code of an earlier finding may still be in the change, so that only its reviewers can close it. */
export const mayStillApply = ({ left, mayHaveMoved = false }: Carried): boolean => !left || mayHaveMoved;

/** The earlier findings that are above minor, not dismissed, and may still apply. */
function openFindings({ inheritance, settings }: Survey): Carried[] {
  const counts = (claim: Claim) => isAboveMinor(claim) && !dismissalOf(claim, settings.dismiss);
  return inheritance.findings.filter((carried) => mayStillApply(carried) && carried.finding.claims.some(counts));
}

/** Who reviews, with a reason for each skip. `plan` is the planner's response, where there is one. */
export function rosterOf(
  request: Pick<ReviewRequest, "only" | "checksOnly">,
  survey: Survey,
  plan: RosterSubmission | null,
): RosterEntry[] {
  if (request.checksOnly) return [];
  const hasFiles = survey.facts.files > 0;
  const candidatesNamed = (names: string[]) => survey.candidates.filter(({ name }) => names.includes(name));
  if (hasFiles && request.only.length > 0) {
    return candidatesNamed(request.only).map((candidate) => rosterEntry({ ...candidate, setting: "on" }));
  }

  const policy = policyOf(survey);
  const proposed = hasFiles ? policy.roster(survey) : [];
  const chosen = plan && policy.needsPlanner?.(survey) ? followPlanner(proposed, plan, survey) : proposed;
  const planned = withAreaReviewers(chosen, survey);

  // An open finding goes back to whoever raised it, even if the policy would now leave that reviewer out.
  const settlerNames = openFindings(survey).flatMap(({ finding }) => settlersOf(finding, survey));
  const settlers = candidatesNamed(settlerNames)
    .filter(({ name }) => !areaReviewers(survey.facts).includes(name))
    .map((candidate) => rosterEntry(candidate));
  const others = planned.filter(({ name }) => !settlers.some((settler) => settler.name === name));
  return [...settlers, ...others].sort(byTier);
}

/** Whether to ask the planner. A fix pass reuses the earlier plan, unless that could skip a reviewer who is now needed. */
export function needsPlanner(request: ReviewRequest, survey: Survey): boolean {
  const { fix } = survey.inheritance;
  if (request.checksOnly || request.only.length > 0 || survey.facts.files === 0) return false;
  if (!policyOf(survey).needsPlanner?.(survey)) return false;
  if (!fix || fix.strays) return true;
  const hasSkipped = (fix.planner?.skip.length ?? 0) > 0;
  const hasChanged = Object.values(fix.deltas).some(({ files }) => files > 0);
  return hasSkipped && hasChanged && !sparesReviewers(survey);
}

/**
 * Whether this is a check round under a policy that has only some reviewers read a contained delta. Nobody is spared
 * once an area names reviewers, since those must read every edit to its files, and may read nothing else.
 */
export function sparesReviewers(survey: Survey): boolean {
  if (policyOf(survey).everyoneReadsDelta || areaReviewers(survey.facts).length > 0) return false;
  return survey.inheritance.fix?.isCheckRound ?? false;
}

const isContained = ({ lines, sensitive, binary, surfaces }: Facts): boolean =>
  lines <= CONTAINED_LINES && !sensitive && !binary && !surfaces.includes("unknown");

/** Whether a reviewer with no finding to settle reads a delta anyway. */
function readsDelta(name: string, delta: Facts, survey: Survey): boolean {
  if (!sparesReviewers(survey)) return true;
  const open = openFindings(survey).map(({ finding }) => finding);
  // With every finding dismissed or gone, the rules below would leave the delta to nobody.
  if (open.length === 0) return true;
  const { deltaReaders } = policyOf(survey);
  if (deltaReaders) return deltaReaders.includes(name);

  if (!isContained(delta)) return true;
  if (open.some(({ severity }) => severity === "blocking")) return true;
  if (name === "security-reviewer" && survey.facts.sensitive) return true;
  return open.some(({ claims }) => claims.some(({ clause }) => REVIEWER_OF_CLAUSE.get(clause) === name));
}

/** Whether a reviewer joins the joint conversation. */
export const isJoint = (
  reviewer: RosterEntry,
  { policy, depth }: Pick<Survey["settings"], "policy" | "depth">,
  facts: Pick<Facts, "sensitive">,
): boolean => depth === "standard" && (POLICIES[policy].sharesConversation?.(reviewer, facts) ?? false);

/** A reviewer with nothing to read yet. */
export const unassigned = (reviewer: RosterEntry, defaultModel: Model): Assignment => ({
  ...reviewer,
  model: reviewer.model ?? defaultModel,
  joint: false,
  from: null,
  lastRead: null,
  shardBytes: [],
  settles: [],
  earlier: null,
});

/** The numbers of the shards that a reviewer reads. */
export const shardsReadBy = ({ shardBytes, shardModes }: Pick<Assignment, "shardBytes" | "shardModes">): number[] =>
  [...shardBytes.keys()].filter((shard) => shardModes?.[shard] !== "unread");

/** What a reviewer reads of a diff, and with whom. */
function shardsFor(
  reviewer: RosterEntry,
  diff: Facts,
  settles: readonly Finding[],
  { settings, facts }: Survey,
): Pick<Assignment, "shardBytes" | "shardModes"> {
  const { shardBytes, shardNeeds } = diff;
  if (!shardNeeds) return { shardBytes, shardModes: undefined };
  const shardModes = shardNeeds.map(({ depth, reviewers }): ShardMode => {
    if (reviewer.areasOnly) return reviewers.includes(reviewer.name) ? "own" : "unread";
    return isJoint(reviewer, { ...settings, depth }, facts) ? "joint" : "own";
  });
  if (shardModes.some((mode) => mode !== "unread")) return { shardBytes, shardModes };
  // A fix may be outside the area, and a finding is settled in a conversation about some shard.
  return settles.length > 0 ? { shardBytes, shardModes: shardModes.with(0, "own") } : { shardBytes: [] };
}

/** The result that a fix pass builds on. Having read some areas is no start for reading the whole change. */
export function earlierResultOf({ name, areasOnly }: RosterEntry, { inheritance }: Survey): ReviewerResult | undefined {
  const earlier = inheritance.fix?.reviewers.find((each) => each.name === name);
  return earlier?.areasOnly && !areasOnly ? undefined : earlier;
}

function assignmentOf(reviewer: RosterEntry, survey: Survey): Assignment {
  const idle = unassigned(reviewer, survey.settings.model);
  if (reviewer.skip !== null) return idle;
  if (reviewer.asideBytes) return { ...idle, shardBytes: [reviewer.asideBytes] };

  const settles = openFindings(survey)
    .filter(({ finding, unchanged }) => !unchanged && settlersOf(finding, survey).includes(reviewer.name))
    .map(({ finding }) => finding);
  const wholeChange: Assignment = {
    ...idle,
    joint: isJoint(reviewer, survey.settings, survey.facts),
    settles,
    ...shardsFor(reviewer, survey.facts, settles, survey),
  };

  const { fix } = survey.inheritance;
  const earlier = earlierResultOf(reviewer, survey);
  if (!fix || !earlier?.readTree) return wholeChange;
  const lastRead = earlier.readTree;
  const delta = fix.deltas[lastRead];
  if (!delta) return wholeChange;
  if (fix.strays) return { ...wholeChange, lastRead };

  const reads = settles.length > 0 || (delta.files > 0 && readsDelta(reviewer.name, delta, survey));
  return {
    ...wholeChange,
    earlier,
    lastRead,
    from: lastRead,
    ...(reads ? shardsFor(reviewer, delta, settles, survey) : { shardBytes: [] }),
  };
}

/** Decides what each reviewer reads: the whole change, its delta since an earlier pass, or nothing. */
export const assign = (roster: readonly RosterEntry[], survey: Survey): Assignment[] =>
  roster.map((reviewer) => assignmentOf(reviewer, survey));

/** The groups that run one after another: all at once, or under `--gated` tier 1, the other code tiers, then docs. */
export function tiersOf(assignments: readonly Assignment[], gated: boolean): Assignment[][] {
  const stages: RosterEntry["tier"][][] = gated ? [[1], [2, 3], ["doc"]] : [[1, 2, 3, "doc"]];
  return stages.map((tiers) => assignments.filter(({ tier }) => tiers.includes(tier)));
}
