import type { Audit, TrendPoint } from "./audit.ts";
import { coverageOf, findingsIn } from "./audit-rules.ts";
import { Report } from "./report.ts";

/** A review's report, so that every format can show it, with what only an audit has. */
export interface AuditReport extends Report {
  audit: {
    new: number;
    persisting: number;
    resolved: number;
    coverage: ReturnType<typeof coverageOf>;
    trend: TrendPoint[];
  };
}

/** It lists no files: only a command that has the repository can add those. */
export function auditReportOf(audit: Audit): AuditReport {
  const {
    id,
    createdAt,
    outcome,
    verdict,
    justification,
    model,
    head,
    headTree,
    track,
    gaps,
    notices,
    usage,
    lastId,
    trend,
  } = audit;
  const { findings, dropped } = findingsIn(audit);
  const counted = (state: string) => findings.filter((finding) => finding.audit === state).length;
  const opinion = {
    verdict: null,
    highQuality: false,
    summary: "",
    strengths: [],
    criteria: [],
    read: "change",
    readTree: null,
  };
  const report = Report.parse({
    ...{
      schema: 1,
      id,
      createdAt,
      scope: `audit of ${track}`,
      narrowed: false,
      outcome,
      policy: "tiered",
      model,
      base: head,
      head,
    },
    ...{ verdict, justification, pass: "first", cause: gaps[0]?.cause ?? null, gaps },
    reviewers: audit.reviewers.map((reviewer) => {
      const found = findings.some(({ status, reviewers }) => status === "open" && reviewers.includes(reviewer.name));
      return { ...opinion, ...reviewer, verdict: reviewer.status === "failed" ? null : found ? "needs_work" : "pass" };
    }),
    ...{ files: [], findings, dropped, notices, decision: null, usage },
    basis: {
      key: "",
      track,
      baseTree: headTree,
      headTree,
      rules: "",
      lastId,
      planner: null,
      dormant: [],
    },
  });
  return {
    ...report,
    audit: {
      new: counted("new"),
      persisting: counted("persisting"),
      resolved: counted("resolved"),
      coverage: coverageOf(audit),
      trend,
    },
  };
}
