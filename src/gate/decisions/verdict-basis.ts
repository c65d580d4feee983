// A question keeps what its review's verdict rests on, so that any worker can tell what a dismissal does to it.
import type { VerdictInput } from "../policies/policy.ts";
import { conclude } from "../review/conclusion.ts";
import type { Claim, Finding } from "../review/findings/finding.ts";
import { isOpen } from "../review/findings/merge.ts";
import type { Conclusion, Report } from "../review/report.ts";
import type { Survey } from "../review/survey.ts";

export type VerdictBasis = VerdictInput & Pick<Survey["settings"], "policy" | "failOn">;

/** No policy's verdict reads prose or code, and the question's input has to fit in one payload. */
const claimWithoutText = (claim: Claim): Claim => ({
  ...claim,
  quote: "",
  title: "",
  explanation: "",
  evidence: "",
  suggestion: "",
  clause: "",
  autofix: null,
  proof: undefined,
  occurrence: undefined,
  aliases: undefined,
});

const withoutText = (finding: Finding): Finding => ({
  ...finding,
  claims: finding.claims.map(claimWithoutText),
  excerpt: undefined,
});

export const verdictBasisOf = (report: Report, { policy, failOn }: Pick<VerdictBasis, "policy" | "failOn">) =>
  ({
    policy,
    failOn,
    open: report.findings.filter(isOpen).map(withoutText),
    reviewers: report.reviewers.map((reviewer) => ({ ...reviewer, summary: "", strengths: [], criteria: [] })),
    complete: report.gaps.length === 0,
  }) satisfies VerdictBasis;

/** What the review comes to without the findings that have these ids. */
export function conclusionWithout(basis: VerdictBasis, dismissedIds: readonly string[]): Conclusion {
  const open = basis.open.filter(({ id }) => !dismissedIds.includes(id));
  return conclude(basis, { ...basis, open });
}
