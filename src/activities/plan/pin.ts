import { sum } from "../../gate/collections.ts";
import { type Model, modelFor } from "../../gate/cost/prices.ts";
import type { PlanVerdict } from "../../gate/plan/loop.ts";
import type { PlanIdentity, PlanReviewer } from "../../gate/plan/rules.ts";
import type { StoredFile } from "../../gate/review/snapshot.ts";
import type { Job } from "../../gate/review/survey.ts";
import { refusePrivate } from "../change/privacy.ts";
import { digest } from "../digest.ts";
import { repositoryPath, takeSnapshot } from "../git/snapshot.ts";
import { writeBlob } from "../git/store.ts";
import { planId } from "../ids.ts";
import { jobFor, type ModelOptions } from "../review/options.ts";
import { bytesOf, sizeNotices } from "../rules/guides/select.ts";
import type { Checkout } from "../workspace.ts";
import { planGuides, planReviewers } from "./briefs.ts";
import type { Plan } from "./source.ts";

/** A plan and its repository, fixed before anything is paid for. */
export interface PinnedPlan {
  identity: PlanIdentity;
  hashes: Pick<PlanVerdict, "text" | "surroundings">;
  job: Job;
  file: StoredFile;
  reviewers: { name: PlanReviewer; model: Model }[];
  /** The size of the longest prompt, without the request. */
  bytes: number;
  budgetUsd: number;
  advisoryRules: string[];
  /** The model that would write a draft. */
  drafter: Model;
  /** What went wrong in reading the rules. */
  notices: string[];
}

export async function pinPlan(
  checkout: Checkout,
  plan: Plan,
  options: ModelOptions & { output?: string; requestFile?: string },
): Promise<PinnedPlan> {
  const { home, env, provider } = checkout;
  const repository = await checkout.repository();
  const naming = {
    working: true,
    rulesFrom: options.rulesFrom,
    outputs: options.output ? [options.output] : [],
  };
  const { snapshot } = await takeSnapshot({ home, repository, env }, naming);
  const job = jobFor(repository.identity, snapshot, options);
  const { rules, store, isPrivate } = await checkout.views(job);

  await refusePrivate(isPrivate, repository.root, plan.place);
  const requestPath = options.requestFile && repositoryPath(repository, options.requestFile);
  if (requestPath) await refusePrivate(isPrivate, repository.root, requestPath);

  const { config } = rules;
  const reviewers = planReviewers(rules);
  const guides = planGuides(rules, { path: plan.name, text: plan.text });
  const sharedBytes = Buffer.byteLength(plan.text) + sum(guides.sent.map(bytesOf));
  const instructionBytes = Math.max(...reviewers.map(({ instructions }) => Buffer.byteLength(instructions)));
  const branch = repository.branch ?? "HEAD";
  return {
    identity: {
      id: planId(repository.identity, branch, plan.place),
      repository: repository.identity,
      plan: plan.name,
      branch,
    },
    hashes: {
      text: digest(plan.text),
      surroundings: digest([snapshot.headTree, rules.digest, reviewers, provider.endpoint]),
    },
    job,
    file: { path: plan.name, oid: await writeBlob(store, plan.text) },
    reviewers: reviewers.map(({ name, model }) => ({ name, model })),
    bytes: sharedBytes + instructionBytes,
    budgetUsd: config.budgetUsd,
    advisoryRules: config.plan.rules.filter(({ advisory }) => advisory).map(({ id }) => id),
    drafter: modelFor(config),
    notices: [...rules.notices, ...sizeNotices([guides])],
  };
}
