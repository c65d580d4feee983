import { uniqueBy } from "../collections.ts";
import type { Finding } from "../finding.ts";
import type { Report } from "../report.ts";
import { bySeverity } from "../severity.ts";
import { HOST_LIMITS, type Patch } from "./host.ts";
import { type Placement, place } from "./positions.ts";

/** A thread of the gate's, with the finding as it was when it was posted. */
export interface Posted {
  id: string;
  resolved: boolean;
  finding: Finding;
}

export interface ThreadPlan {
  post: Placement[];
  resolve: Posted[];
  /** The ids of the findings that an open thread explains already. */
  explained: string[];
}

const printsOf = ({ claims }: Finding): string[] => claims.map(({ fingerprint }) => fingerprint);

/** Which threads to start and to resolve. The verdict is the report's, whatever is left out here. */
export function planThreads(report: Report, posted: readonly Posted[], patches: readonly Patch[]): ThreadPlan {
  const open = report.findings.filter(({ status }) => status === "open").sort(bySeverity);
  const among = (findings: readonly Finding[]) => {
    const prints = new Set(findings.flatMap(printsOf));
    return (finding: Finding) => printsOf(finding).some((print) => prints.has(print));
  };
  const unresolved = posted.filter(({ resolved }) => !resolved);
  const [isOpen, isPosted] = [among(open), among(posted.map(({ finding }) => finding))];
  const isClosed = among(report.findings.filter(({ status }) => status !== "open"));
  const dropped = new Set(report.dropped.map(({ fingerprint }) => fingerprint));
  const isSettled = (finding: Finding) =>
    isClosed(finding) || printsOf(finding).every((print) => dropped.has(print)) || report.gaps.length === 0;

  // The cap counts those that are posted too, or each retry would add as many again.
  const placements: Placement[] = [];
  for (const finding of uniqueBy(open, ({ fingerprint }) => fingerprint)) {
    const placement = placements.length < HOST_LIMITS.inlineComments && place(finding, patches);
    if (placement) placements.push(placement);
  }
  const saysAll = (finding: Finding) =>
    unresolved.some(({ finding: { id, claims } }) => id === finding.id && claims.length >= finding.claims.length);
  return {
    post: placements.filter(({ finding }) => !isPosted(finding)),
    resolve: unresolved.filter(({ finding }) => !isOpen(finding) && isSettled(finding)),
    explained: open.filter((finding) => isPosted(finding) && saysAll(finding)).map(({ id }) => id),
  };
}
