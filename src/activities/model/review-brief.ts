import type { Finding } from "../../gate/finding.ts";
import { POLICIES } from "../../gate/policies/index.ts";
import { modelNamed } from "../../gate/prices.ts";
import { COMMIT_FORMAT } from "../../gate/ratings.ts";
import { isAboveMinor } from "../../gate/severity.ts";
import type { ReviewSubmission } from "../../gate/submission.ts";
import type { Job } from "../../gate/survey.ts";
import { oneLine } from "../../gate/text.ts";
import { contextFor, pathText, type Shard } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import { prompt } from "../prompts.ts";
import type { Brief } from "./brief.ts";
import { submissionSchema } from "./submission-schema.ts";
import { NO_REPOSITORY, toolsFor } from "./tools.ts";

/** One reviewer on one shard. */
export interface ShardTask {
  reviewer: string;
  /** The tree that the delta runs from; null for the whole change. */
  from: string | null;
  shard: number;
  /** All of the reviewer's open findings. The shard takes those that are its own. */
  settles: Finding[];
  /** On a second reading, the files that the first did not get to. */
  missed: string[];
  /** The planner's notes. */
  hints: string[];
}

export interface ReviewBrief extends Brief<ReviewSubmission> {
  shard: Shard;
  settles: Finding[];
  /** The files given to it that a submission admits to not having read. */
  notCovered(submission: ReviewSubmission): string[];
}

const BLIND = "blind-reviewer";

/** The shard that holds the finding's line, or failing that its file, or else the first. */
const shardHolding = (shards: readonly Shard[], { file, line }: Finding): number =>
  Math.max(
    0,
    shards.findLastIndex(({ files }) => (files.get(file) ?? Infinity) <= line),
  );

/** A reviewer is shown only its own words, unless the policy has it settle everyone's findings. */
function describe(finding: Finding, reviewer: string, settlesAll: boolean): string {
  const own = finding.claims.filter((claim) => (settlesAll || claim.reviewer === reviewer) && isAboveMinor(claim));
  const details = own.flatMap(({ title, quote, explanation, evidence }) =>
    [title, quote && `Code: ${quote}`, explanation, evidence && `Fails when: ${evidence}`].filter(Boolean),
  );
  return [
    `${finding.id} at ${pathText(finding.file)}:${finding.line}`,
    ...details.map((line) => `  ${oneLine(line)}`),
  ].join("\n");
}

/** A model may name a file loosely: by its end, by its folder, or with a note after it. */
function names(said: string, file: string): boolean {
  const name = said
    .trim()
    .replace(/^["'`]|["'`]$/g, "")
    .replace(/^(\.\/|\/)/, "");
  const folder = name.replace(/\*.*$/, "").replace(/\/$/, "");
  const isWhole = ["all", "."].includes(name) || name.startsWith("*");
  const noted = name.startsWith(file) && /^[\s:(]/.test(name.slice(file.length));
  return (
    isWhole ||
    noted ||
    [file, `a/${file}`, `b/${file}`, pathText(file).slice(1, -1)].includes(name) ||
    file.endsWith(`/${name}`) ||
    file.startsWith(`${folder}/`)
  );
}

function commitBrief({ rules }: View, { circumstances }: Job): ReviewBrief {
  const shard = { files: new Map(), diff: "", context: contextFor([], { ...rules, specs: new Map() }) };
  return {
    ...{
      name: COMMIT_FORMAT,
      model: modelNamed(rules.config.model, rules.config.prices),
      system: prompt("commit-format"),
    },
    ...{ shared: [shard.context], shard, settles: [], notCovered: () => [], tools: null },
    instructions: ["The commit subjects:", ...circumstances.commits.map((subject) => `- ${oneLine(subject)}`)].join(
      "\n",
    ),
    submit: { name: "submit_review", schema: submissionSchema(rules.briefing) },
  };
}

export async function reviewBrief(view: View, job: Job, task: ShardTask): Promise<ReviewBrief> {
  const { config, reviewers } = view.rules;
  const { shards } = await view.change(task.from);
  if (task.reviewer === COMMIT_FORMAT && job.circumstances.commits.length > 0) return commitBrief(view, job);
  const reviewer = reviewers.find(({ name }) => name === task.reviewer);
  const shard = shards[task.shard];
  if (!reviewer || !shard) throw new Error(`The snapshot has no shard ${task.shard} for ${task.reviewer}.`);

  const blind = reviewer.name === BLIND;
  const settles = task.settles.filter((finding) => shardHolding(shards, finding) === task.shard);
  const given = task.missed.length > 0 ? task.missed : [...shard.files.keys()];
  const notCovered = ({ not_covered }: ReviewSubmission) =>
    given.filter((file) => not_covered.some((said) => names(said, file)));
  const section = (lead: string, lines: readonly string[]) => lines.length > 0 && [lead, ...lines].join("\n");
  const instructions = [
    reviewer.file !== null && prompt("project-reviewer"),
    reviewer.instructions.trim(),
    job.focus && `The user asks you to look hardest at this, and still to cover the rest: ${job.focus}`,
    !blind &&
      section(
        "Hints on where the risk lies. They excuse nothing:",
        task.hints.map((hint) => `- ${oneLine(hint)}`),
      ),
    section(
      prompt("settle"),
      settles.map((finding) => describe(finding, reviewer.name, POLICIES[config.policy].settler === reviewer.name)),
    ),
    section(prompt("missed"), task.missed.map(pathText)),
  ];
  return {
    name: reviewer.name,
    model: modelNamed(reviewer.model ?? config.model, config.prices),
    system: view.rules.system,
    shared: blind ? [shard.diff] : [shard.diff, shard.context],
    instructions: instructions.filter(Boolean).join("\n\n"),
    tools: blind ? NO_REPOSITORY : toolsFor(view),
    submit: { name: "submit_review", schema: submissionSchema(view.rules.briefing) },
    isWhole: (submission) => notCovered(submission).length === 0,
    ...{ shard, settles, notCovered },
  };
}
