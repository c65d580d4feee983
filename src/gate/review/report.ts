import * as z from "zod";
import { Criterion, Dropped, Finding } from "./findings/finding.ts";
import type { LookUp } from "./look-ups.ts";
import { TIERS } from "./reviewer.ts";
import { SecondOpinion } from "./stages/opinion-record.ts";
import { ReviewerVerdict, RosterSubmission } from "./submission.ts";

const Outcome = z.enum(["passed", "blocked", "incomplete", "waiting"]);
export type Outcome = z.infer<typeof Outcome>;

/** Why something was not reviewed. */
const Cause = z.enum([
  "credentials",
  "billing",
  "model",
  "request-refused",
  "temporal",
  "no-worker",
  "error",
  "budget",
  "malformed",
  "refusal",
  "timeout",
  "turn-limit",
  "too-large",
  "not-covered",
  "no-reviewer",
  "provider-unavailable",
  "stopped",
  "deferred",
  "draft",
]);
export type Cause = z.infer<typeof Cause>;

const Gap = z.object({ cause: Cause, reason: z.string() });
export type Gap = z.infer<typeof Gap>;

export const Usage = z.object({
  requests: z.int(),
  inputTokens: z.int(),
  cacheWriteTokens: z.int(),
  cacheReadTokens: z.int(),
  outputTokens: z.int(),
  costUsd: z.number(),
  /** Model turns that came from the memo. */
  reusedTurns: z.int(),
  /** What the same turns would have cost with no cache and no memo, less what was paid. */
  savedUsd: z.number(),
});
export type Usage = z.infer<typeof Usage>;

const ReviewerResult = z.object({
  name: z.string(),
  tier: z.literal(TIERS),
  status: z.enum(["reviewed", "skipped", "deferred", "failed"]),
  verdict: ReviewerVerdict.nullable(),
  reason: z.string().nullable(),
  highQuality: z.boolean(),
  summary: z.string(),
  strengths: z.array(z.string()),
  criteria: z.array(Criterion),
  /** What it read in this run. */
  read: z.enum(["change", "delta", "nothing"]),
  /** The last tree that it completely read. */
  readTree: z.string().nullable(),
  /** It read only the files of the areas that name it. */
  areasOnly: z.boolean().optional(),
});
export type ReviewerResult = z.infer<typeof ReviewerResult>;

const FileResult = z.object({
  path: z.string(),
  status: z.enum(["reviewed", "excluded", "unreviewed"]),
  reason: z.string().nullable(),
});
export type FileResult = z.infer<typeof FileResult>;

export const Decision = z.object({
  choice: z.enum(["override", "revise", "simplify", "cancel"]),
  by: z.string(),
  reason: z.string(),
  at: z.string(),
  /** Where the answer came from: `signal`, `cli`, `terminal`, `github`, `gitlab`. */
  channel: z.string(),
  /** Set when an author of a pull request decided it in a comment. */
  byAuthor: z.boolean().optional(),
});
export type Decision = z.infer<typeof Decision>;

/** How risky a policy judged the change to be, and why. */
const Assessment = z.object({ risk: z.enum(["low", "gray", "high"]), triggers: z.array(z.string()) });
export type Assessment = z.infer<typeof Assessment>;

const StoredLookUp = z.object({
  tool: z.string(),
  input: z.string(),
  result: z.string(),
}) satisfies z.ZodType<LookUp>;

/** What a later pass needs to know of this one. */
const Basis = z.object({
  /** A hash of everything that the result depends on. */
  key: z.string(),
  /** The pull request or branch. */
  track: z.string(),
  baseTree: z.string(),
  headTree: z.string(),
  /** A hash of the rules, prompts, specs, policy and model. */
  rules: z.string(),
  lastId: z.int(),
  /** The `headTree` and `lastId` of the pass before. */
  previousTree: z.string().nullable().default(null),
  previousLastId: z.int().default(0),
  planner: RosterSubmission.nullable(),
  /** The key of a second opinion that read the whole change. */
  opinionKey: z.string().optional(),
  /** A hash of both sides of the changed files. */
  patch: z.string().default(""),
  /** What reviewers read outside the change. If this and `patch` are the same after a rebase, nothing is read again. */
  lookUps: z.array(StoredLookUp).nullable().default(null),
  /** Findings that no reviewer closed, but whose code has left the change. They reopen if it comes back. */
  dormant: z.array(Finding),
});
export type Basis = z.infer<typeof Basis>;

export const Report = z.object({
  schema: z.literal(1),
  id: z.string(),
  createdAt: z.string(),
  /** What was reviewed, in words. */
  scope: z.string(),
  /** True when it covers only some paths or reviewers, and so never stands in for a whole review. */
  narrowed: z.boolean(),
  outcome: Outcome,
  policy: z.string(),
  model: z.string(),
  base: z.string(),
  head: z.string(),
  specs: z.array(z.string()).default([]),
  /** A spec that a bundle names could not be found. */
  specsMissing: z.boolean().default(false),
  /** The risk flags that a bundle gave. */
  riskFlags: z.array(z.string()).default([]),
  selfAuthored: z.boolean().default(false),
  assessment: Assessment.nullable().default(null),
  verdict: z.string().nullable(),
  justification: z.string(),
  pass: z.enum(["first", "fix"]),
  cause: Cause.nullable(),
  /** Everything that keeps the review from being complete, also when it is blocked. */
  gaps: z.array(Gap),
  reviewers: z.array(ReviewerResult),
  /** Null when none was asked for. */
  secondOpinion: SecondOpinion.nullable().default(null),
  files: z.array(FileResult),
  /** Open ones first, then by severity and priority. */
  findings: z.array(Finding),
  dropped: z.array(Dropped),
  notices: z.array(z.string()),
  decision: Decision.nullable(),
  usage: Usage,
  basis: Basis,
});
export type Report = z.infer<typeof Report>;

/** What a review comes to, before any override. */
export const Conclusion = Report.pick({ verdict: true, outcome: true, justification: true });
export type Conclusion = z.infer<typeof Conclusion>;
