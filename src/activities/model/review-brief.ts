import { type Model, modelFor } from "../../gate/cost/prices.ts";
import type { DismissalNote } from "../../gate/decisions/dismissal.ts";
import { POLICIES } from "../../gate/policies/index.ts";
import { hasSecondRound } from "../../gate/review/conversations.ts";
import type { Finding } from "../../gate/review/findings/finding.ts";
import { COMMIT_FORMAT } from "../../gate/review/findings/ratings.ts";
import type { LookUp } from "../../gate/review/look-ups.ts";
import type { Receipt } from "../../gate/review/reading.ts";
import type { Reviewer } from "../../gate/review/reviewer.ts";
import { SECOND_OPINION } from "../../gate/review/stages/opinion.ts";
import type { ReviewSubmission } from "../../gate/review/submission.ts";
import { bothRounds, failsWithoutReason } from "../../gate/review/submission-rules.ts";
import type { Job } from "../../gate/review/survey.ts";
import { oneLine } from "../../gate/text.ts";
import { recordingTools } from "../change/rebase.ts";
import { contextFor, type Shard } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import { prompt } from "../prompts.ts";
import type { Brief } from "./brief.ts";
import { describeDismissals } from "./dismissal-notes.ts";
import { notCoveredAmong } from "./not-covered.ts";
import { describeFinding, firstRoundInstructions, secondRoundInstructions } from "./review-instructions.ts";
import { submissionSchema } from "./submission-schema.ts";
import { NO_REPOSITORY } from "./tools/index.ts";

/** One conversation on one shard. */
export interface ShardTask {
  /** One reviewer, or all those who share the conversation. */
  reviewers: string[];
  /** Whether a joint conversation reads the same shard. */
  besideJoint: boolean;
  /** The tree that the delta runs from; null for the whole change. */
  from: string | null;
  /** On a fix pass, the last tree that they completely read. */
  lastRead: string | null;
  shard: number;
  /** The shards that it reads, if areas limit it to some. */
  ownShards?: number[];
  /** All of their open findings. The shard takes those that are its own. */
  settles: Finding[];
  /** On a second reading, the files that the first did not get to. */
  missed: string[];
  /** The planner's notes. */
  hints: string[];
  /** What people have dismissed in the change. The shard takes what is in its files. */
  dismissalNotes?: DismissalNote[];
}

export interface ReviewBrief extends Brief<ReviewSubmission> {
  shard: Shard;
  receipt: Receipt | null;
  /** Grows as the conversation calls tools. */
  lookUps: LookUp[];
  lastRead: ShardTask["lastRead"];
  settles: Finding[];
  /** The files given to it that a submission admits to not having read. */
  notCovered(submission: ReviewSubmission): string[];
}

const BLIND = "blind-reviewer";

/** Of the shards that are read, the one that holds the finding's line, or failing that its file, or else the first. */
function shardIndexOf(shards: readonly Shard[], { file, line }: Finding, read = [...shards.keys()]): number {
  const index = shards.findLastIndex(({ files }) => (files.get(file) ?? Infinity) <= line);
  return read.includes(index) ? index : (read[0] ?? 0);
}

function commitBrief({ rules }: View, { policyContext }: Job): ReviewBrief {
  const shard = { files: new Map(), diff: "", rows: 0, context: contextFor([], { ...rules, specs: new Map() }) };
  const subjects = policyContext.commits.map((subject) => `- ${oneLine(subject)}`);
  return {
    names: [COMMIT_FORMAT],
    model: modelFor(rules.config),
    system: prompt("commit-format"),
    shared: [shard.context],
    instructions: ["The commit subjects:", ...subjects].join("\n"),
    tools: null,
    submit: { name: "submit_review", schema: submissionSchema(rules.briefing) },
    shard,
    receipt: null,
    lookUps: [],
    lastRead: null,
    settles: [],
    notCovered: () => [],
  };
}

async function shardBrief(view: View, job: Job, task: ShardTask, reviewers: Reviewer[]): Promise<ReviewBrief> {
  const { config } = view.rules;
  const { shards, byPath } = await view.change(task.from);
  const [first] = reviewers;
  const shard = shards[task.shard];
  if (!first || reviewers.length < task.reviewers.length || !shard) {
    throw new Error(`The snapshot has no shard ${task.shard} for ${task.reviewers.join(", ")}.`);
  }

  const isBlind = first.name === BLIND;
  const settlesAll = POLICIES[config.policy].settler === first.name;
  const settles = task.settles.filter((finding) => shardIndexOf(shards, finding, task.ownShards) === task.shard);
  const given = task.missed.length > 0 ? task.missed : [...shard.files.keys()];
  const notCovered = ({ not_covered }: ReviewSubmission) => notCoveredAmong(given, not_covered, [...byPath.keys()]);
  const lookUps: LookUp[] = [];
  return {
    names: task.reviewers,
    model: modelFor(config, first),
    system: view.rules.system,
    shared: isBlind ? [shard.diff] : [shard.diff, shard.context],
    instructions: firstRoundInstructions({
      reviewers,
      besideJoint: task.besideJoint,
      focus: job.focus,
      hints: isBlind ? [] : task.hints,
      earlierFindings: settles.map((finding) => describeFinding(finding, task.reviewers, settlesAll)),
      missedFiles: task.missed,
      dismissals: isBlind ? [] : await describeDismissals(view, job, shard, task.dismissalNotes ?? []),
    }),
    secondRound: hasSecondRound(reviewers)
      ? { instructions: secondRoundInstructions(reviewers), merge: bothRounds }
      : undefined,
    tools: isBlind ? NO_REPOSITORY : recordingTools(view, lookUps),
    submit: { name: "submit_review", schema: submissionSchema(view.rules.briefing) },
    flawIn: (submission) =>
      failsWithoutReason(submission, settles) ? "it failed the change and gave no finding" : null,
    isWhole: (submission) => notCovered(submission).length === 0,
    shard,
    receipt: { from: task.from, headTree: view.snapshot.headTree, shard: task.shard, rows: shard.rows },
    lookUps,
    lastRead: task.lastRead,
    settles,
    notCovered,
  };
}

/** The second opinion is a reviewer that gets the masked diff and the specs, and neither guides nor tools. */
async function secondOpinionBrief(view: View, job: Job, task: ShardTask, model: Model): Promise<ReviewBrief> {
  const reviewer: Reviewer = {
    name: SECOND_OPINION,
    tier: 2,
    file: null,
    model: null,
    purpose: "",
    paths: [],
    instructions: prompt("second-opinion"),
  };
  const brief = await shardBrief(view, job, task, [reviewer]);
  return {
    ...brief,
    model,
    isSecondOpinion: true,
    shared: [brief.shard.diff, contextFor([], { ...view.rules, guides: new Map() })],
    tools: null,
  };
}

/** The brief for one conversation of a review. A job with an `opinionModel` is the second opinion's. */
export async function reviewBrief(view: View, job: Job, task: ShardTask): Promise<ReviewBrief> {
  if (job.opinionModel) return secondOpinionBrief(view, job, task, job.opinionModel);
  if (task.reviewers.includes(COMMIT_FORMAT) && job.policyContext.commits.length > 0) return commitBrief(view, job);
  const reviewers = task.reviewers.flatMap((name) => view.rules.reviewers.find((each) => each.name === name) ?? []);
  return shardBrief(view, job, task, reviewers);
}
