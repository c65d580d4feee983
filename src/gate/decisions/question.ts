import * as z from "zod";
import { Claim } from "../review/findings/finding.ts";
import { Conclusion, Decision } from "../review/report.ts";

/** An answer that had no effect. */
const Ignored = z.object({ choice: z.string(), why: z.string(), at: z.string(), receipt: z.string() });
export type Ignored = z.infer<typeof Ignored>;

/** What a workflow that waits for people has been told. */
export const Answers = z.object({
  /** The receipts of the answers that took effect, so that a sender can learn that it was its own. */
  accepted: z.array(z.string()),
  /** Only the last few are kept. */
  ignored: z.array(Ignored),
});
export type Answers = z.infer<typeof Answers>;

const DismissedClaim = Claim.pick({
  reviewer: true,
  file: true,
  side: true,
  line: true,
  endLine: true,
  severity: true,
  category: true,
  title: true,
  fingerprint: true,
  occurrence: true,
}).extend({
  /** Set when it matched no code. It is then tied to its title, and to the whole of its file. */
  isUnanchored: z.boolean().optional(),
});
export type DismissedClaim = z.infer<typeof DismissedClaim>;

/** The code that a dismissal is about. */
const DismissedCode = z.object({
  /** The head's tree at the time. */
  tree: z.string(),
  /** Whether identical code was flagged in another file, which could be mistaken for this one under a new name. */
  hasCopies: z.boolean(),
  claims: z.array(DismissedClaim),
});
export type DismissedCode = z.infer<typeof DismissedCode>;

const Dismissed = Decision.omit({ choice: true }).extend({
  finding: z.string(),
  fingerprints: z.array(z.string()),
  /** Release 0.1 did not record it. */
  code: DismissedCode.optional(),
});
export type Dismissed = z.infer<typeof Dismissed>;

/** What a person was shown. */
const Subject = z.object({
  /** A hash of the trees, the rules and the gaps. */
  ground: z.string(),
  /** The claims of the open findings. */
  claims: z.array(z.object({ finding: z.string(), fingerprint: z.string(), severity: z.string() })),
});
export type Subject = z.infer<typeof Subject>;

/** The question that a review which did not pass leaves open. Its id is that of the report. */
export const Question = z.object({
  id: z.string(),
  repository: z.string(),
  track: z.string(),
  /** The run id of its workflow. This and `subject` are absent when no workflow took the answer. */
  runId: z.string().optional(),
  subject: Subject.optional(),
  /** `withdrawn` when the branch was reviewed again. */
  state: z.enum(["open", "answered", "expired", "withdrawn"]),
  decision: Decision.nullable(),
  dismissed: z.array(Dismissed),
  /** What the next review will say, with these dismissals. Release 0.1 recorded neither this nor `expiresAt`. */
  conclusion: Conclusion.optional(),
  expiresAt: z.string().optional(),
  answers: Answers,
});
export type Question = z.infer<typeof Question>;

/** An override tells claims apart by this, so the same claim at another severity is a new one. */
export const claimKey = ({ fingerprint, severity }: { fingerprint: string; severity: string }): string =>
  `${fingerprint} ${severity}`;

function isWithin(shown: Subject | undefined, now: Subject, keyOf: (claim: Subject["claims"][number]) => string) {
  const keys = new Set(shown?.claims.map(keyOf));
  return shown?.ground === now.ground && now.claims.every((claim) => keys.has(keyOf(claim)));
}

/** Whether an override of what was `shown` also passes `now`, because that has nothing the person did not see. */
export const covers = (shown: Subject | undefined, now: Subject): boolean => isWithin(shown, now, claimKey);

/** Whether every finding `now` has the id that it was shown with, so that an answer by id still means the same. */
export const isNumberedAlike = (shown: Subject | undefined, now: Subject): boolean =>
  isWithin(shown, now, ({ fingerprint, finding }) => `${fingerprint} ${finding}`);
