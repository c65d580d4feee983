import type { Grant, Reply } from "../../gate/asking.ts";
import { SECOND_OPINION } from "../../gate/opinion.ts";
import type { Model } from "../../gate/prices.ts";
import type { Answer } from "../../gate/reading.ts";
import type { Job } from "../../gate/survey.ts";
import { contextFor } from "../change/shard-text.ts";
import type { View, Views } from "../change/view.ts";
import { answerOf } from "../model/answer.ts";
import type { AskerDependencies } from "../model/asker.ts";
import { converse } from "../model/conversation.ts";
import { Meter } from "../model/meter.ts";
import { type ReviewBrief, reviewBrief, type ShardTask } from "../model/review-brief.ts";
import { prompt } from "../prompts.ts";
import { endpointFrom } from "./endpoint.ts";
import { openLine } from "./line.ts";

/** A reviewer's brief with the masked diff and the specs, and neither guides nor tools. */
async function opinionBrief(view: View, job: Job, task: ShardTask, model: Model): Promise<ReviewBrief> {
  const card = { name: SECOND_OPINION, tier: 2 as const, file: null, model: null, purpose: "", paths: [] };
  const rules = { ...view.rules, reviewers: [{ ...card, instructions: prompt("second-opinion") }], guides: new Map() };
  const brief = await reviewBrief({ ...view, rules }, job, task);
  return { ...brief, model, shared: [brief.shard.diff, contextFor([], rules)], tools: null };
}

type ReviewShard = (job: Job, task: ShardTask, grant: Grant) => Promise<Reply<Answer>>;

/** Takes over the shards of a job that names the other family's model, so that one panel serves both. */
export const withSecondOpinion =
  (reviewShard: ReviewShard, { home, env, views, onSpend }: AskerDependencies & { views: Views }): ReviewShard =>
  async (job, task, grant) => {
    const model = job.opinionModel;
    if (!model) return reviewShard(job, task, grant);
    const meter = new Meter(grant, (usd) => onSpend?.(SECOND_OPINION, usd));
    try {
      const view = await views(job);
      const brief = await opinionBrief(view, job, task, model);
      const line = openLine(home, endpointFrom(env), { ...job, price: model.price }, meter);
      const ending = await converse(brief, line, grant.afterMalformed);
      const result = "value" in ending ? { value: await answerOf(view, brief, ending.value) } : ending;
      return { ...result, spend: meter.spend };
    } finally {
      meter.stop();
    }
  };
