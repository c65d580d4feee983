import type { Bar } from "../areas/bar.ts";
import { barWords, isOfArea } from "../areas/words.ts";
import { groupBy, unique } from "../collections.ts";
import { BLOCKING_LEVELS, FAIL_ONS, type FailOn, isStricter } from "../policies/fail-on.ts";
import { POLICIES } from "../policies/index.ts";
import type { Ruling, VerdictInput } from "../policies/policy.ts";
import { count } from "../text.ts";
import type { Finding } from "./findings/finding.ts";
import { isAboveMinor } from "./findings/severity.ts";
import type { Conclusion, Outcome } from "./report.ts";
import type { Survey } from "./survey.ts";

type Settings = Pick<Survey["settings"], "policy" | "failOn">;

const MAX_BARS_NAMED = 3;

const barOf = ({ bar }: Finding, { failOn }: Settings): Bar => bar ?? { failOn, area: null };

const rulingOn = (open: readonly Finding[], { policy }: Settings, input: VerdictInput): Ruling =>
  POLICIES[policy].verdict({ ...input, open });

const heldTo = (failOn: FailOn, open: readonly Finding[], settings: Settings): Finding[] =>
  open.filter((finding) => !isStricter(failOn, barOf(finding, settings).failOn));

/**
 * The findings that together block the change; empty if it is not blocked. Each `failOn` is tried on all the findings
 * that are held to it or to a stricter one, so spreading findings over several areas does not lower their count.
 */
export function blockersOf(settings: Settings, input: VerdictInput): Finding[] {
  const blockers = FAIL_ONS.flatMap((failOn) => {
    const held = heldTo(failOn, input.open, settings);
    const { level } = rulingOn(held, settings, input);
    if (!BLOCKING_LEVELS[failOn].includes(level)) return [];
    // Where only a REJECT blocks, a milder finding has no part in it.
    return failOn === "reject" ? held.filter(({ severity }) => severity === "blocking") : held;
  });
  return unique(blockers);
}

/** A reviewer has asked for a person's decision, and no area can answer in that person's place. */
function isWaiting(settings: Settings, input: VerdictInput): boolean {
  const counted = settings.failOn === "never" ? heldTo("reject", input.open, settings) : input.open;
  return rulingOn(counted, settings, input).escalated ?? false;
}

/** A review passes only when nothing blocks it and nothing is missing from it. */
function outcomeOf(settings: Settings, input: VerdictInput): Outcome {
  if (isWaiting(settings, input)) return "waiting";
  if (blockersOf(settings, input).length > 0) return "blocked";
  return input.complete ? "passed" : "incomplete";
}

const barsOf = (findings: readonly Finding[], settings: Settings): Bar[] =>
  findings.filter(isAboveMinor).map((finding) => barOf(finding, settings));

const listOf = (bars: readonly Bar[]): string => unique(bars.map(barWords)).slice(0, MAX_BARS_NAMED).join("; ");

/** The verdict may rest on other findings than those that block, so this counts those. */
function blockedNote(blockers: readonly Finding[], settings: Settings): string | null {
  const bars = barsOf(blockers, settings);
  if (!bars.some(isOfArea)) return null;
  const { severityWords } = POLICIES[settings.policy];
  const bySeverity = groupBy(blockers, ({ severity }) => severityWords[severity].toLowerCase());
  const counts = [...bySeverity].map(([word, same]) => count(same.length, `${word} finding`));
  return `It is blocked by ${counts.join(" and ")}, as ${listOf(bars)}.`;
}

/** A sentence on how the areas bear on the outcome. Null if they do not. */
export function areaNote(settings: Settings, input: VerdictInput): string | null {
  const outcome = outcomeOf(settings, input);
  const bars = barsOf(input.open, settings);
  if (!bars.some(isOfArea)) return null;
  if (outcome === "waiting") return "No area waives an escalation.";
  if (outcome === "blocked") return blockedNote(blockersOf(settings, input).filter(isAboveMinor), settings);
  const { level } = rulingOn(input.open, settings, input);
  const wouldBlock = [...BLOCKING_LEVELS["needs-work"], ...BLOCKING_LEVELS[settings.failOn]].includes(level);
  const waiving = bars.filter((bar) => isOfArea(bar) && !BLOCKING_LEVELS[bar.failOn].includes(level));
  return wouldBlock && waiving.length > 0 ? `It does not block, as ${listOf(waiving)}.` : null;
}

/** A sentence for a verdict that would block by default, and that the top-level `failOn` lets through. */
function waiverNote({ level }: Ruling, { failOn }: Settings, outcome: Outcome): string | null {
  const isEnforced = outcome === "blocked" || outcome === "waiting";
  const isWaived = !isEnforced && BLOCKING_LEVELS["needs-work"].includes(level);
  return isWaived ? `It does not block, as failOn is ${failOn}.` : null;
}

/** What the policy, `failOn` and the areas make of these open findings. The verdict is always on all of them. */
export function conclude(settings: Settings, input: VerdictInput): Conclusion {
  const ruling = rulingOn(input.open, settings, input);
  const outcome = outcomeOf(settings, input);
  const note = areaNote(settings, input) ?? waiverNote(ruling, settings, outcome);
  return {
    outcome,
    verdict: ruling.verdict,
    justification: note ? `${ruling.justification} ${note}` : ruling.justification,
  };
}
