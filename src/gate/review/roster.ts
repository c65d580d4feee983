import { compareText } from "../text.ts";
import type { RosterSubmission } from "./submission.ts";
import type { Candidate, Surface, Survey } from "./survey.ts";

/** A reviewer's place on the roster. */
export interface RosterEntry
  extends Pick<Candidate, "name" | "tier" | "builtIn" | "model" | "instructionBytes" | "asideBytes"> {
  /** Why it is skipped; null when it is invoked. */
  skip: string | null;
  /** It is on the roster only because areas name it, and so it reads only the shards that have their files. */
  areasOnly?: boolean;
}

const tierRank = (tier: RosterEntry["tier"]): number => (tier === "doc" ? 4 : tier);

export const byTier = (a: Pick<RosterEntry, "tier" | "name">, b: Pick<RosterEntry, "tier" | "name">): number =>
  tierRank(a.tier) - tierRank(b.tier) || compareText(a.name, b.name);

/** Makes a candidate's roster entry. It is skipped for the given reason, or because the config has turned it off. */
export function rosterEntry(
  { name, tier, builtIn, model, instructionBytes, asideBytes, setting }: Candidate,
  skip: string | null = null,
): RosterEntry {
  return {
    name,
    tier,
    builtIn,
    model,
    instructionBytes,
    asideBytes,
    skip: setting === "off" ? "turned off in the config" : skip,
  };
}

/** The built-in reviewers that a surface needs. A surface that is not listed needs them all. */
const REVIEWERS_BY_SURFACE: Partial<Record<Surface, string[]>> = {
  docs: ["doc-reviewer"],
  test: ["test-reviewer", "code-quality-reviewer"],
  config: ["code-quality-reviewer", "security-reviewer"],
};

/** The reason to skip a built-in reviewer, given the kinds of file that changed. Null if it is needed. */
export function surfaceSkip(name: string, { surfaces, sensitive }: Survey["facts"]): string | null {
  const wanted = sensitive || surfaces.some((surface) => REVIEWERS_BY_SURFACE[surface]?.includes(name) ?? true);
  return wanted ? null : `only ${surfaces.join(" and ")} files changed`;
}

/** The reason to skip a reviewer, given its `paths`. Null if it is needed. */
export const pathsSkip = (candidate: Candidate): string | null =>
  candidate.pathsMatch === "none" ? "no changed file matches its paths" : null;

export const invoked = (roster: readonly RosterEntry[]): RosterEntry[] => roster.filter((each) => each.skip === null);

/** The reviewers that areas name for some shard of a diff. */
export const areaReviewers = ({ shardNeeds = [] }: Survey["facts"]): string[] =>
  shardNeeds.flatMap(({ reviewers }) => reviewers);

/** Adds the reviewers that areas name. Neither the policy, the planner nor `false` in the config keeps one out. */
export function withAreaReviewers(roster: readonly RosterEntry[], { candidates, facts }: Survey): RosterEntry[] {
  const readers = invoked(roster).filter(({ asideBytes }) => !asideBytes);
  const named = areaReviewers(facts);
  // If nobody else reads the rest of the change, they must.
  const areasOnly = readers.length > 0;
  const added = candidates
    .filter(({ name }) => named.includes(name) && !readers.some((reader) => reader.name === name))
    .map((candidate) => ({ ...rosterEntry({ ...candidate, setting: "on" }), areasOnly }));
  const others = roster.filter(({ name }) => !added.some((each) => each.name === name));
  return [...others, ...added];
}

/**
 * Applies the planner's skips. The planner cannot skip a mandatory reviewer, or tier 1 on a sensitive change, and a plan
 * that leaves nobody is ignored.
 */
export function followPlanner(roster: readonly RosterEntry[], plan: RosterSubmission, survey: Survey): RosterEntry[] {
  const mandatory = plan.rows.flatMap((row) => survey.consultations[row - 1]?.mandatory ?? []);
  const planned = roster.map((entry) => {
    const skip = plan.skip.find(({ reviewer }) => reviewer === entry.name);
    const isRequired = mandatory.includes(entry.name) || (entry.tier === 1 && survey.facts.sensitive);
    if (!skip || isRequired || entry.skip !== null) return entry;
    return { ...entry, skip: `the planner: ${skip.reason || "not relevant"}` };
  });
  return invoked(planned).length > 0 ? planned : [...roster];
}
