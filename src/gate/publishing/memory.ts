import * as z from "zod";
import { Question } from "../decisions/question.ts";
import type { Claim, Finding } from "../review/findings/finding.ts";
import { isOpenAboveMinor } from "../review/findings/merge.ts";
import { bySeverity } from "../review/findings/severity.ts";
import { Decision, Report } from "../review/report.ts";
import { shortTotals, Totals } from "../stats/totals.ts";
import { clip } from "../text.ts";
import { type CommandOutcome, Reply } from "./reply.ts";

const Refusal = z.object({ by: z.string(), at: z.string(), why: z.string() });
export type Refusal = z.infer<typeof Refusal>;

/** What a pull request keeps for the next job, which starts on an empty machine. */
export const Memory = z.object({
  format: z.literal(1),
  /** The report as it was judged, before any decision. */
  report: Report,
  /** The branch whose rules judged it. */
  target: z.string(),
  /** How many findings above minor there was no room for. */
  forgotten: z.int(),
  /** When a report with this id first appeared. Null when that was with this very comment. */
  shownAt: z.string().nullable(),
  decision: Decision.nullable(),
  dismissed: Question.shape.dismissed,
  /**
   * The id of the last comment in the conversation whose commands were applied or refused. The summaries that release
   * 0.1 wrote have it under this name.
   */
  heard: z.int(),
  /** The ids of all such comments in threads. */
  handledInThreads: z.array(z.int()).default([]),
  /** The replies that had not been posted when this was written. */
  replies: z.array(Reply).default([]),
  refused: z.array(Refusal),
  /** What went missing or lapsed before this head was reviewed. */
  warnings: z.array(z.string()),
  /** What all of its jobs have cost and found. Release 0.1 kept none. */
  totals: Totals.optional(),
});
export type Memory = z.infer<typeof Memory>;

/** Titles and quotes identify a claim, so they are never cut shorter than this. */
const MIN_IDENTIFYING_CHARS = 100;
const REASON_CHARS = 200;

const shortIdentifier = (text: string, chars: number): string => clip(text, Math.max(chars, MIN_IDENTIFYING_CHARS));
const shortProse = (text: string, chars: number): string => (chars > 0 ? clip(text, chars) : "");

function shortClaim<C extends Claim>(claim: C, chars: number): C {
  const { autofix } = claim;
  const autofixFits = autofix !== null && autofix.old.length + autofix.new.length <= chars;
  return {
    ...claim,
    // The next pass works the aliases out again.
    aliases: undefined,
    // A quote is still found when it ends in an ellipsis.
    quote: shortIdentifier(claim.quote, chars),
    title: shortIdentifier(claim.title, chars),
    explanation: shortProse(claim.explanation, chars),
    evidence: shortProse(claim.evidence, chars),
    suggestion: shortProse(claim.suggestion, chars),
    autofix: autofixFits ? autofix : null,
  };
}

/** Cuts each text of a finding to `chars`, and drops its excerpt. Everything that a verdict rests on is kept. */
export function shortFinding({ excerpt: _, ...finding }: Finding, chars: number): Finding {
  return {
    ...finding,
    title: shortIdentifier(finding.title, chars),
    resolution: clip(finding.resolution, REASON_CHARS),
    claims: finding.claims.map((claim) => shortClaim(claim, chars)),
  };
}

/** Long questions must not take the room of findings. */
function withoutLongQuestions(reply: Reply): Reply {
  const refusal = { kind: "refused", word: "ask", why: "the summary had no room to keep the question" } as const;
  const isLong = (outcome: CommandOutcome) => outcome.kind === "question" && outcome.text.length > REASON_CHARS;
  return { ...reply, outcomes: reply.outcomes.map((outcome) => (isLong(outcome) ? refusal : outcome)) };
}

const ABRIDGED = "This report was abridged to fit on the pull request. The log of the job that made it has all of it.";
const MAX_LISTED = 50;
const MAX_NOTICES = 10;

function shortMemory(memory: Memory, chars: number): Memory {
  const { report } = memory;
  const short = (finding: Finding) => shortFinding(finding, chars);
  return {
    ...memory,
    dismissed: memory.dismissed.map((each) => ({ ...each, reason: clip(each.reason, REASON_CHARS) })),
    report: {
      ...report,
      findings: report.findings.map(short),
      dropped: report.dropped.slice(0, MAX_LISTED).map((each) => shortClaim(each, 0)),
      files: report.files.filter(({ status }) => status === "unreviewed").slice(0, MAX_LISTED),
      reviewers: report.reviewers.map((each) => ({ ...each, summary: "", strengths: [] })),
      notices: [ABRIDGED, ...report.notices.filter((notice) => notice !== ABRIDGED).slice(0, MAX_NOTICES)],
      basis: { ...report.basis, lookUps: null, dormant: report.basis.dormant.map(short) },
    },
  };
}

/**
 * Yields ever smaller versions of a memory, until the caller finds one that fits. Words go first, then minor findings,
 * and only then the mildest of the other findings.
 */
export function* abridgements(memory: Memory): Generator<Memory> {
  yield memory;
  yield shortMemory(memory, 300);
  const withoutProse = shortMemory(memory, 0);
  yield withoutProse;
  const bare = { ...withoutProse, replies: memory.replies.map(withoutLongQuestions) };
  yield bare;

  const { report } = bare;
  const open = report.findings.filter(isOpenAboveMinor).sort(bySeverity);
  const { dormant } = report.basis;
  const total = open.length + dormant.length;
  const keeping = (kept: number): Memory => ({
    ...bare,
    forgotten: memory.forgotten + total - kept,
    report: {
      ...report,
      findings: open.slice(0, kept),
      dropped: [],
      basis: { ...report.basis, dormant: dormant.slice(0, Math.max(0, kept - open.length)) },
    },
  });
  for (let kept = total; kept > 0; kept = Math.floor(kept * 0.7)) yield keeping(kept);

  const least = keeping(0);
  yield {
    ...least,
    dismissed: least.dismissed.slice(-MAX_LISTED),
    replies: [],
    totals: least.totals && shortTotals(least.totals, MAX_LISTED),
    report: { ...least.report, reviewers: [], gaps: report.gaps.slice(0, MAX_LISTED) },
  };
}
