import type { Bar } from "../areas/bar.ts";
import type { Needs } from "../areas/needs.ts";
import type { Config } from "../config.ts";
import type { Model } from "../cost/prices.ts";
import type { Dismissal, DismissalNote, RecordedDismissal } from "../decisions/dismissal.ts";
import type { Claim, Finding } from "./findings/finding.ts";
import type { Basis, Gap, Report, ReviewerResult } from "./report.ts";
import type { Consultation, Tier } from "./reviewer.ts";
import type { Snapshot } from "./snapshot.ts";
import type { OpinionRequest } from "./stages/opinion-record.ts";

export type Surface = "docs" | "test" | "config" | "production" | "unknown";

/** The flags that win over the config file. */
export type Overrides = Partial<Pick<Config, "policy" | "model" | "effort" | "depth" | "failOn" | "budgetUsd">>;

/** What a policy needs to know besides the change itself. */
export interface PolicyContext {
  /** Whether the run folder shows a troubled history; null when it cannot be read. */
  noisy: boolean | null;
  /** The number of designs in the run folder. When it changes, the next review is a first pass again. */
  epoch: number;
  /** The commit subjects, for the one conversation that rates them. */
  commits: string[];
}

export const EMPTY_POLICY_CONTEXT: PolicyContext = { noisy: false, epoch: 0, commits: [] };

/** What every activity of one run needs in order to rebuild the change and its prompts. */
export interface Job {
  runId: string;
  snapshot: Snapshot;
  overrides: Overrides;
  policyContext: PolicyContext;
  focus: string;
  timeoutMs: number;
  /** Turns that other runs memoised are not used. */
  fresh: boolean;
  /** Only in the second opinion's own activities, which it sends to the other endpoint. */
  opinionModel?: Model;
}

/** The last whole review of the branch. */
export type Prior = Pick<Report, "pass" | "reviewers" | "findings" | "dropped" | "basis">;

export interface ReviewRequest {
  job: Job;
  /** Only these reviewers; empty for the policy's roster. */
  only: string[];
  gated: boolean;
  checksOnly: boolean;
  allowEmpty: boolean;
  /** Read the whole change, even where a fix pass is possible. */
  full: boolean;
  /** Run a fix pass, even with no open findings. */
  check: boolean;
  /** For an audit's shard, its part of the audit's budget. */
  grantUsd?: number;
  prior: Prior | null;
  /** `root` is the work tree whose installed packages the experiments use. */
  prove?: { root: string };
  secondOpinion?: OpinionRequest;
  /** What people dismissed, besides the config's list. */
  dismissed: RecordedDismissal[];
  /** For an audit's shard, what its reviewers are told of dismissals. The audit itself applies them. */
  dismissalNotes?: DismissalNote[];
}

/** A diff, as the rules see it: the whole change, or a delta since an earlier pass. */
export interface Facts {
  changed: number;
  /** How many of those files a model is to read. */
  files: number;
  surfaces: Surface[];
  sensitive: boolean;
  guard: boolean;
  binary: boolean;
  lines: number;
  /** The changed lines of production and test files alone. */
  codeLines: number;
  modules: number;
  /** What there is to read: a header for each file that a model is to read, and each changed line. */
  rows: number;
  /** The size of each shard's shared prompt. There is always one, if only to name the excluded files. */
  shardBytes: number[];
  /** Where the config has areas, what they need of each shard, and its rows. */
  shardNeeds?: (Needs & { rows: number })[];
}

export interface Candidate {
  name: string;
  tier: Tier;
  builtIn: boolean;
  /** Only if the config names it: to have it review, or to turn it off. */
  setting?: "on" | "off";
  /** Only for a reviewer that has `paths`: how many of the changed files they match. */
  pathsMatch?: "all" | "some" | "none";
  /** Only for a reviewer that names a model of its own. The others use the config's. */
  model?: Model;
  instructionBytes: number;
  /** Only for a reviewer that reads no code: the size of what it reads instead. */
  asideBytes?: number;
}

/** A finding of an earlier pass, anchored again in this snapshot. */
export interface Carried {
  finding: Finding;
  /** Its file has left the change. */
  left: boolean;
  /** Its file has left, but lines have been added elsewhere, which may be the same code. */
  mayHaveMoved?: boolean;
  /** Nothing has changed since it was last found open, so there is nothing to reconsider. */
  unchanged: boolean;
}

/** What an earlier pass hands to this one. */
export interface Inheritance extends Pick<Basis, "lastId" | "dormant" | "previousTree" | "previousLastId"> {
  findings: Carried[];
  /** Null for a full pass. */
  fix: {
    pass: Report["pass"];
    reviewers: ReviewerResult[];
    dropped: Report["dropped"];
    planner: Basis["planner"];
    lookUps: Basis["lookUps"];
    /** What has changed since each earlier tree, by the id of that tree. */
    deltas: Record<string, Facts>;
    /** It follows open findings above minor, or `--check` asked for it. Only then may a policy spare some reviewers. */
    isCheckRound: boolean;
    /** A file has changed since that was neither reviewed before nor named by a finding. */
    strays: boolean;
  } | null;
}

/** Everything that the rules decide on, apart from what the reviewers say. */
export interface Survey {
  settings: Pick<Config, "policy" | "depth" | "failOn" | "budgetUsd" | "labels"> & {
    dismiss: Dismissal[];
    model: Model;
    /** The user has said that it may pass with no reviewer. */
    mayGoUnread: boolean;
    /** Where the config has areas, the bar for a claim that is about no file. */
    unplacedBar?: Bar;
  };
  facts: Facts;
  hasSpec: boolean;
  policyContext: Pick<PolicyContext, "noisy">;
  candidates: Candidate[];
  consultations: Consultation[];
  /** What the checks that need no model found. */
  checks: Claim[];
  /** The checks rest on what a registry said or failed to say, so the same change may get another result later. */
  provisional: boolean;
  /** What is known to be missing before any reviewer starts. */
  gaps: Gap[];
  inheritance: Inheritance;
  notices: string[];
}
