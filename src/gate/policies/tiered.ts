import { countAt } from "../review/findings/severity.ts";
import { pathsSkip, type RosterEntry, rosterEntry, surfaceSkip } from "../review/roster.ts";
import type { Facts, Survey } from "../review/survey.ts";
import { count } from "../text.ts";
import type { Policy, Ruling, VerdictInput } from "./policy.ts";

/** Each of these built-ins reviews unless the project has a reviewer in its tier that covers every changed file. */
const FALLBACKS = ["security-reviewer", "edge-case-reviewer", "code-quality-reviewer", "test-reviewer", "doc-reviewer"];

/** These never join the joint conversation: each needs other material than the rest, or must not be swayed by them. */
const INDEPENDENT = ["governance-reviewer", "spec-reviewer", "blind-reviewer"];

/** This many strong findings make the verdict NEEDS WORK. */
const STRONG_LIMIT = 3;

function roster({ candidates, facts, hasSpec }: Survey) {
  const coveredTiers = candidates
    .filter(({ builtIn, setting, pathsMatch = "all" }) => !builtIn && setting !== "off" && pathsMatch === "all")
    .map(({ tier }) => tier);
  const requiredByChange = new Map([
    ["security-reviewer", facts.sensitive],
    ["governance-reviewer", facts.guard],
    ["spec-reviewer", hasSpec],
  ]);
  return candidates.flatMap((candidate) => {
    const { name, tier, builtIn, setting, pathsMatch } = candidate;
    if (requiredByChange.get(name)) return rosterEntry(candidate);
    if (!builtIn) return rosterEntry(candidate, pathsSkip(candidate));

    const isFallback = FALLBACKS.includes(name) && !coveredTiers.includes(tier);
    const isWanted = name === "architect" || isFallback || setting === "on";
    if (!isWanted) return [];
    return rosterEntry(candidate, pathsMatch ? pathsSkip(candidate) : surfaceSkip(name, facts));
  });
}

function sharesConversation({ name, builtIn }: RosterEntry, { sensitive }: Pick<Facts, "sensitive">): boolean {
  if (name === "security-reviewer" && sensitive) return false;
  return builtIn && !INDEPENDENT.includes(name);
}

function verdict({ open, reviewers, complete }: VerdictInput): Ruling {
  const blocking = countAt("blocking", open);
  const strong = countAt("strong", open);
  const unordered = countAt("unordered", open);
  if (blocking > 0) {
    return { verdict: "REJECT", level: "reject", justification: `${count(blocking, "blocking finding")}.` };
  }
  if (strong >= STRONG_LIMIT) {
    return { verdict: "NEEDS WORK", level: "needs-work", justification: `${strong} strong findings.` };
  }

  const level = strong + unordered > 0 ? "conditions" : "clear";
  if (!complete) return { verdict: null, level, justification: "The change was not fully reviewed." };
  if (level === "conditions") {
    const conditions: string[] = [];
    if (strong > 0) conditions.push(count(strong, "strong finding"));
    if (unordered > 0) conditions.push(count(unordered, "unordered finding"));
    return { verdict: "APPROVED WITH CONDITIONS", level, justification: `${conditions.join(" and ")}.` };
  }

  const finished = reviewers.filter(({ status }) => status === "reviewed");
  if (finished.length > 0 && finished.every(({ highQuality }) => highQuality)) {
    const justification = "Nothing above minor, and every reviewer rates the work highly.";
    return { verdict: "EXCEPTIONAL", level, justification };
  }
  return { verdict: "APPROVED", level, justification: "No blocking or strong findings." };
}

export const tiered: Policy = {
  severityWords: { blocking: "BLOCKING", strong: "STRONG", minor: "MINOR", unordered: "UNORDERED" },
  roster,
  needsPlanner: ({ consultations }) => consultations.length > 0,
  sharesConversation,
  everyoneReadsDelta: true,
  verdict,
};
