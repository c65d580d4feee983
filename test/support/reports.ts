import type { Claim, Finding } from "../../src/gate/finding.ts";
import { findingOf } from "../../src/gate/merge.ts";
import type { Report, ReviewerResult } from "../../src/gate/report.ts";
import { NO_USAGE } from "../../src/gate/usage.ts";

export const aClaim = (given: Partial<Claim> = {}): Claim => ({
  file: "src/app.ts",
  line: 7,
  endLine: given.line ?? 7,
  side: "head",
  anchored: true,
  fingerprint: "3f9a1c0b7d2e",
  reviewer: "architect",
  severity: "blocking",
  label: "",
  category: "correctness",
  quote: "return total / items.length;",
  title: "An empty cart divides by zero",
  explanation: "",
  evidence: "",
  suggestion: "",
  clause: "",
  autofix: null,
  ...given,
});

/** Without `claims` it has one, made of the same fields. */
export function aFinding(given: Partial<Finding & Claim> = {}): Finding {
  const { id = "CR-001", claims, reviewers, status = "open", resolution = "", related = [], excerpt, ...claim } = given;
  const finding = findingOf(
    id,
    claims ?? (reviewers?.map((reviewer) => aClaim({ ...claim, reviewer })) || [aClaim(claim)]),
  );
  return { ...finding, status, resolution, related, ...(excerpt && { excerpt }) };
}

export const aReviewer = (given: Partial<ReviewerResult> = {}): ReviewerResult => ({
  name: "architect",
  tier: 1,
  status: "reviewed",
  verdict: "pass",
  reason: null,
  highQuality: false,
  summary: "",
  strengths: [],
  criteria: [],
  read: "change",
  readTree: "d".repeat(40),
  ...given,
});

/** A clean pass, unless told otherwise. Nothing is derived: give the verdict and outcome that go with the findings. */
export const aReport = (given: Partial<Report> = {}): Report => ({
  schema: 1,
  id: "review-5c1e09ab",
  createdAt: "2026-03-04T10:15:00.000Z",
  scope: "feature against main",
  narrowed: false,
  outcome: "passed",
  policy: "tiered",
  model: "claude-sonnet-5-6",
  base: "a".repeat(40),
  head: "b".repeat(40),
  verdict: "APPROVED",
  justification: "No blocking or strong findings.",
  pass: "first",
  cause: null,
  gaps: [],
  reviewers: [aReviewer()],
  files: [{ path: "src/app.ts", status: "reviewed", reason: null }],
  findings: [],
  dropped: [],
  notices: [],
  decision: null,
  usage: NO_USAGE,
  basis: {
    key: "key",
    track: "feature",
    baseTree: "c".repeat(40),
    headTree: "d".repeat(40),
    rules: "rules",
    lastId: given.findings?.length ?? 0,
    planner: null,
    dormant: [],
  },
  ...given,
});
