import { claimKey } from "../decisions/question.ts";
import { isOpen } from "../review/findings/merge.ts";
import type { Report } from "../review/report.ts";
import { abridged } from "../text.ts";

/** The override that a pull request had when a job began. */
export interface EarlierOverride {
  by: string;
  at: string;
  /** Why it cannot hold, whatever the review finds. */
  why: string | null;
  /** The `claimKey` of each claim that it covers. */
  claims: string[];
}

function whatIsNew(report: Report, seen: readonly string[]): string {
  const unseen = report.findings
    .filter(isOpen)
    .filter(({ claims }) => claims.some((claim) => !seen.includes(claimKey(claim))));
  if (unseen.length > 0) return `it did not cover ${abridged(unseen.map(({ id }) => id))}`;
  return "it did not cover what has gone unreviewed this time";
}

/** Says why an override has ended. `report` has any decision that holds for it. */
export function lapseNotices(earlier: EarlierOverride | null, report: Report): string[] {
  if (!earlier || report.outcome === "passed") return [];
  const { by, at, why, claims } = earlier;
  return [`The override by ${by} at ${at} has lapsed: ${why ?? whatIsNew(report, claims)}.`];
}
