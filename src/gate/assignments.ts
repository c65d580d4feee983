import { groupBy, unique } from "./collections.ts";
import { dismissalOf } from "./dismissal.ts";
import type { Claim, Finding } from "./finding.ts";
import { POLICIES } from "./policies/index.ts";
import type { ReviewerResult } from "./report.ts";
import { byTier, followPlanner, type Seat, seat } from "./roster.ts";
import { isAboveMinor } from "./severity.ts";
import type { RosterSubmission } from "./submission.ts";
import type { Carried, Facts, ReviewRequest, Survey } from "./survey.ts";

/** What one seat has to do in this run. */
export interface Assignment extends Seat {
  /** The tree that its delta runs from; null for the whole change. */
  from: string | null;
  /** Empty when it is skipped, or keeps its earlier result. */
  shardBytes: number[];
  /** Its own open findings, which it is to settle. */
  settles: Finding[];
  /** Its result on the earlier pass, which this one builds on. */
  earlier: ReviewerResult | null;
}

/** A delta of more lines than this is no longer contained. */
const CONTAINED_LINES = 80;

const IMPLICATED = new Map([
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

export const isCheck = (reviewer: string): boolean => reviewer.startsWith("check:");

/** Those who must close a finding: everyone who rated it above minor, unless the policy names one reviewer for all. */
export function settlersOf(finding: Finding, survey: Survey): string[] {
  const raisers = finding.claims.filter(isAboveMinor).flatMap(({ reviewer }) => (isCheck(reviewer) ? [] : reviewer));
  const { settler } = policyOf(survey);
  return unique(raisers.map((name) => settler ?? name));
}

function openFindings({ inheritance, settings }: Survey): Carried[] {
  const stands = (claim: Claim) => isAboveMinor(claim) && !dismissalOf(claim, settings.dismiss);
  return inheritance.findings.filter(({ finding, left }) => !left && finding.claims.some(stands));
}

/** Who reviews, with a reason for each skip. `plan` is the planner's answer, where there is one. */
export function rosterOf(request: ReviewRequest, survey: Survey, plan: RosterSubmission | null): Seat[] {
  if (request.checksOnly) return [];
  const readable = survey.facts.files > 0;
  const named = (names: string[]) => survey.candidates.filter(({ name }) => names.includes(name));
  if (readable && request.only.length > 0) return named(request.only).map((each) => seat({ ...each, setting: "on" }));

  const proposed = readable ? policyOf(survey).roster(survey) : [];
  const planned = plan && policyOf(survey).needsPlanner?.(survey) ? followPlanner(proposed, plan, survey) : proposed;
  // An open finding goes back to whoever raised it, whatever has become of the roster since.
  const raisers = named(openFindings(survey).flatMap(({ finding }) => settlersOf(finding, survey))).map((each) =>
    seat(each),
  );
  return [...raisers, ...planned.filter(({ name }) => !raisers.some((each) => each.name === name))].sort(byTier);
}

/** Whether to ask the planner. A fix pass keeps its earlier answer, unless the change has grown new files. */
export function needsPlanner(request: ReviewRequest, survey: Survey): boolean {
  const { fix } = survey.inheritance;
  const open = !request.checksOnly && request.only.length === 0 && survey.facts.files > 0 && (!fix || fix.strays);
  return open && (policyOf(survey).needsPlanner?.(survey) ?? false);
}

function readsDelta(name: string, delta: Facts, survey: Survey): boolean {
  const open = openFindings(survey).map(({ finding }) => finding);
  const contained =
    delta.lines <= CONTAINED_LINES && !delta.sensitive && !delta.binary && !delta.surfaces.includes("unknown");
  return (
    !contained ||
    open.some((finding) => finding.severity === "blocking") ||
    open.some((finding) => finding.claims.some((claim) => IMPLICATED.get(claim.clause) === name)) ||
    (name === "security-reviewer" && survey.facts.sensitive)
  );
}

/** Decides what each seat reads: the whole change, its delta since an earlier pass, or nothing. */
export function assign(roster: readonly Seat[], survey: Survey): Assignment[] {
  const { fix } = survey.inheritance;
  return roster.map((each): Assignment => {
    const idle = { ...each, from: null, shardBytes: [], settles: [], earlier: null };
    if (each.skip !== null) return idle;
    if (each.asideBytes) return { ...idle, shardBytes: [each.asideBytes] };
    const settles = openFindings(survey)
      .filter(({ finding, unchanged }) => !unchanged && settlersOf(finding, survey).includes(each.name))
      .map(({ finding }) => finding);
    const earlier = fix?.reviewers.find(({ name }) => name === each.name);
    const delta = earlier?.readTree ? fix?.deltas[earlier.readTree] : undefined;
    if (!earlier || !delta || fix?.strays) return { ...idle, settles, shardBytes: survey.facts.shardBytes };
    const reads =
      settles.length > 0 ||
      (delta.files > 0 && (policyOf(survey).readsDelta?.(each.name, delta) ?? readsDelta(each.name, delta, survey)));
    return { ...idle, settles, earlier, from: earlier.readTree, shardBytes: reads ? delta.shardBytes : [] };
  });
}

/** The groups that run one after another: all at once, or under `--gated` tier 1, the other code tiers, then docs. */
export function stagesOf(assignments: readonly Assignment[], gated: boolean): Assignment[][] {
  const stages: Seat["tier"][][] = gated ? [[1], [2, 3], ["doc"]] : [[1, 2, 3, "doc"]];
  return stages.map((tiers) => assignments.filter(({ tier }) => tiers.includes(tier)));
}

/** The reviewers who share one prompt: the same shard of the same diff, on the same model. */
export interface Sitting {
  shard: number;
  bytes: number;
  seats: [Assignment, ...Assignment[]];
}

export function sittingsOf(assignments: readonly Assignment[]): Sitting[] {
  const active = assignments.filter(({ shardBytes }) => shardBytes.length > 0);
  return [...groupBy(active, ({ from, model, asideBytes }) => `${from} ${model.id} ${asideBytes}`).values()]
    .flatMap((seats) => seats[0].shardBytes.map((bytes, shard) => ({ shard, bytes, seats })))
    .sort((a, b) => a.shard - b.shard);
}
