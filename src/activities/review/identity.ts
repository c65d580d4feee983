// A report's id stands for exactly what a person is shown: these trees, rules, findings and gaps. So an override of one
// id can never cover anything else.
import { unique } from "../../gate/collections.ts";
import { claimKey, type Subject } from "../../gate/decisions/question.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import type { ReportIdentity } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import { digest } from "../digest.ts";
import { reviewIdPrefix } from "../ids.ts";

export function identityOf({ id, basis, findings, reviewers, gaps, files }: Report): ReportIdentity {
  const claims = findings.filter(isOpen).flatMap((finding) => finding.claims);
  const unfinished = reviewers.filter(({ status }) => status === "failed" || status === "deferred");
  const unreviewed = files.filter(({ status }) => status === "unreviewed");
  return {
    id,
    key: basis.key,
    missing: digest([
      unfinished.map(({ name }) => name),
      unique(gaps.map(({ cause }) => cause)).sort(),
      unreviewed.map(({ path }) => path),
    ]),
    openClaims: unique(claims.map(claimKey)).sort(),
  };
}

/** Dismissing some of the findings leaves the last report's id, and so the page that they are on, as it was. */
export function idFor(change: PinnedChange, report: Report, last: ReportIdentity | null): string {
  const { key, missing, openClaims } = identityOf(report);
  const shown = new Set(last?.openClaims);
  const hasNothingNew = last?.key === key && last.missing === missing && openClaims.every((claim) => shown.has(claim));
  if (hasNothingNew) return last.id;
  return reviewIdPrefix(change.repository, change.ledgerTrack) + digest([key, openClaims, missing], 12);
}

export const subjectOf = (change: PinnedChange, report: Report): Subject => ({
  ground: idFor(change, { ...report, findings: [] }, null),
  claims: report.findings
    .filter(isOpen)
    .flatMap(({ id, claims }) => claims.map(({ fingerprint, severity }) => ({ finding: id, fingerprint, severity }))),
});
