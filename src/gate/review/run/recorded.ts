import type { Subject } from "../../decisions/question.ts";
import type { Unread } from "../reading.ts";
import type { Decision, Report } from "../report.ts";

/**
 * A report that can travel in a workflow's history. Its file list and its excerpts can be left out on the way, since any
 * machine can rebuild them from the snapshot.
 */
export interface PortableReport {
  report: Report;
  hasDetails: boolean;
  /** What rebuilding the file list takes. Null when it cannot be rebuilt. */
  unread: Unread[] | null;
}

export function withoutDetails(portable: PortableReport): PortableReport {
  const { report, unread } = portable;
  if (unread === null) return portable;
  const findings = report.findings.map(({ excerpt: _, ...finding }) => finding);
  return { report: { ...report, findings, files: [] }, unread, hasDetails: false };
}

/** A report that is in the ledger, and what the later steps need to know of it. */
export interface Recorded {
  /** As it is kept: with no decision, and none of this run's own notices. */
  portable: PortableReport;
  /** The key that later runs find it by. Null when it is not complete enough to stand for them. */
  key: string | null;
  /** Set when an earlier run's report is shown again. The pull request then keeps showing that run. */
  firstRun: Pick<Report, "createdAt" | "usage"> | null;
  /** What a person has already decided about it. */
  decision: Decision | null;
  /** This run's own notices, which go before and after the report's. */
  notices: { first: string[]; last: string[] };
  /** What a person is to be asked about. Null when there is nothing to ask. */
  question: Subject | null;
  /** The ids of the open questions that it leaves with no purpose. */
  outdatedQuestions: string[];
}

export const hasQuestionsToUpdate = ({ question, outdatedQuestions }: Recorded): boolean =>
  question !== null || outdatedQuestions.length > 0;

/** A question that has been left open. */
export interface OpenQuestion {
  /** False if an earlier review had left it open. */
  isNew: boolean;
  /** How many findings had been dismissed under it. */
  dismissed: number;
  /** The run of its workflow. */
  runId: string;
  /** How to answer. They go into the report, and so hold no token. */
  hints: string[];
}

/** What came of publishing a report. */
export interface Publication {
  /** Why it was not published, or not all of it. */
  failure: string | null;
  /** The pull request has moved on, or another job has answered for this head, so there is nothing left to do. */
  isSuperseded: boolean;
  /** For the caller's log. */
  remarks: string[];
}
