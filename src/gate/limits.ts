const KB = 1024;
const MB = 1024 * KB;

/** Exceeding a limit gives an error or an `incomplete` outcome, never a silent cut. docs/reference.md lists them. */
export const LIMITS = {
  files: 20_000,
  diffBytes: 200 * MB,
  /** Both sides of every changed file are read whole, because secrets are masked before the diff is taken. */
  contentBytes: 1024 * MB,
  documentBytes: 512 * KB,
  /** The guides of one prompt. With a full shard, more would leave a model no room to open files. */
  guideBytes: 256 * KB,
  /** A shard of this size has a little over 2,000 new lines, and fewer where they are scattered edits. */
  shardBytes: 160_000,
  /** Each of an audit's shards is a child workflow, so they are larger, to keep their number down. */
  auditShardBytes: 240_000,
  /** The request that a plan answers stays in the history of the plan's workflow. */
  requestBytes: 64 * KB,
  decisionMs: 7 * 24 * 60 * 60_000,
  turns: 30,
  /** Attempts at one turn. The count starts again after each turn that succeeds. */
  attempts: 6,
  /** How long a pattern from a change or a model may take to match. Some backtrack without end. */
  matchingMs: 5000,
  toolResultBytes: 30_000,
  /** The model's thinking counts as output. */
  outputTokens: 32_000,
  /** Used instead of `outputTokens` when the budget cannot cover that many. */
  frugalOutputTokens: 8000,
  reviewerMs: 15 * 60_000,
  reviewBudgetUsd: 10,
  auditBudgetUsd: 50,
  /** An audit's list of shards must fit in one payload. This many shards cover about 700 MB of text. */
  auditShards: 5000,
  /** The size of one model response. Temporal warns of a payload over 256 KB. */
  responseBytes: 200 * KB,
  /** Temporal fails a payload at 2 MB. */
  findingsBytes: 1200 * KB,
  memoBytes: 512 * MB,
  storeBytes: 1024 * MB,
} as const;
