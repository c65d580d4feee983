import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../activities/digest.ts";
import { takeSnapshot } from "../../activities/git/snapshot.ts";
import { writeBlob } from "../../activities/git/store.ts";
import { planReviewers } from "../../activities/plan/briefs.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { sum } from "../../gate/collections.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import type { PlanLoop } from "../../gate/plan.ts";
import { incompletePlanReport, type PlanReport, planReportOf } from "../../gate/plan-report.ts";
import { advance, isOpen, MAX_ITERATIONS, needsReview, type Submitted } from "../../gate/plan-rules.ts";
import { modelNamed } from "../../gate/prices.ts";
import type { Usage } from "../../gate/report.ts";
import { addUsage, NO_USAGE } from "../../gate/usage.ts";
import { planPage } from "../../report/plan/pages.ts";
import type { PlanReviewResult } from "../../workflows/messages.ts";
import { planId, runId } from "../ids.ts";
import { jobFor, type ModelOptions } from "../review/options.ts";
import type { Session } from "../session.ts";
import { checkedRequest, givenRequest, type Plan, type PlanSource, readPlan } from "./source.ts";

export interface PlanOptions extends PlanSource, ModelOptions {
  iteration?: number;
  output?: string;
  /** Asks for the request when nothing else gives it. */
  askRequest?(): Promise<string>;
}

const ATTEMPTS = 20;

/** Pins the repository as it is on disk, and gives what an iteration needs to review the plan in it. */
async function stage(session: Session, options: PlanOptions, plan: Plan) {
  const { home, env } = session;
  const repository = await session.repository();
  const naming = { working: true, rulesFrom: options.rulesFrom, outputs: options.output ? [options.output] : [] };
  const { snapshot } = await takeSnapshot({ home, repository, env }, naming);
  const job = jobFor(repository.identity, snapshot, options);
  const { rules, store } = await session.views(job);
  const { budgetUsd, model, prices } = rules.config;
  const seats = planReviewers(rules);

  async function review(request: string): Promise<PlanReviewResult> {
    const longest = Math.max(...seats.map(({ instructions }) => instructions.length));
    const bytes = longest + sum([plan.text, request, ...rules.guides.values()].map((text) => Buffer.byteLength(text)));
    const input = {
      task: { job, request, plan: { path: plan.name, oid: await writeBlob(store, plan.text) } },
      ...{ seats: seats.map(({ name, model }) => ({ name, model })), bytes, budgetUsd },
      advisoryRules: rules.config.plan.rules.filter(({ advisory }) => advisory).map(({ id }) => id),
    };
    session.progress.say(`Reviewing ${plan.name}: ${seats.map(({ name }) => name).join(", ")}`);
    const temporal = await session.temporal();
    return temporal
      .run("planReview", input, { id: runId(repository.identity), summary: `Review of the plan ${plan.name}` })
      .catch((error) => ({
        ...{ blockers: [], advisories: [], usage: NO_USAGE },
        gaps: [{ cause: "temporal", reason: messageOf(error) }],
      }));
  }
  return {
    review,
    seen: {
      text: digest(plan.text),
      surroundings: digest([snapshot.headTree, rules.digest, seats, session.provider.endpoint]),
    },
    drafting: { model: modelNamed(model, prices), budgetUsd, timeoutMs: job.timeoutMs },
  };
}

async function requestFor(
  loop: PlanLoop | null,
  given: string | null,
  sameText: boolean,
  options: PlanOptions,
): Promise<string> {
  if (loop && (isOpen(loop) || (sameText && !given))) return loop.request;
  const request = given ?? checkedRequest((await options.askRequest?.()) ?? "");
  if (request) return request;
  throw new GateError(
    'A plan is judged against what was asked for. Give --request, --request-file, or an "Original request:" line in the plan.',
  );
}

/** Runs the plan gate once: reviews the plan if its loop needs that, and gives the loop the verdict. */
export async function iterate(session: Session, options: PlanOptions): Promise<PlanReport> {
  const repository = await session.repository();
  const plan = await readPlan(repository, options);
  const given = await givenRequest(repository, options, plan);
  const branch = repository.branch ?? "HEAD";
  const identity = {
    id: planId(repository.identity, branch, plan.place),
    repository: repository.identity,
    plan: plan.name,
    branch,
  };
  const ledger = ledgerOf(session.home, repository.identity);
  const [{ review, seen, drafting }, temporal] = await Promise.all([stage(session, options, plan), session.temporal()]);
  const { findLoop, submit, withDraft } = await import("./loop.ts");
  let usage: Usage = NO_USAGE;

  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const found = await findLoop(session, ledger, identity.id);
    const { loop } = found;
    const sameText = loop?.latest.text === seen.text;
    const request = await requestFor(loop, given, sameText, options);
    const notices = [
      given && given !== request && "The request was pinned at the first iteration, so the new one was not used.",
      loop?.state === "escalated" &&
        !sameText &&
        "The plan has been edited, but is not reviewed while its loop is escalated.",
    ].filter((notice) => typeof notice === "string");
    const run = () => ({ notices, usage, url: temporal.pageOf(identity.id) });
    const finish = async (last: PlanLoop): Promise<PlanReport> => {
      const drafted = last.latest.text === seen.text ? await withDraft(session, last) : last;
      if (drafted.draft && drafted.draft !== last.draft) usage = addUsage(usage, drafted.draft.usage);
      return planReportOf(drafted, run());
    };

    const overridden = await ledger.latest("plan", { id: identity.id, key: seen.text });
    if (overridden) return finish(overridden);
    const reviewing = needsReview(loop, seen) || (loop?.state === "passed" && request !== loop.request);
    // A loop that the server has lost starts again from the ledger, and a draft that failed is tried again.
    const reviving = loop && isOpen(loop) && (!found.running || (sameText && loop.draft?.status === "failed"));
    if (loop && !reviewing && !reviving) return finish(loop);

    const result = reviewing ? await review(request) : null;
    usage = addUsage(usage, result?.usage ?? NO_USAGE);
    const verdict = result ? { ...seen, blockers: result.blockers, advisories: result.advisories } : loop?.latest;
    if (!verdict) throw new Error("A plan with no loop was not reviewed.");
    const submitted: Submitted = { ...identity, request, verdict, iteration: options.iteration ?? 1 };
    if (result && result.gaps.length > 0) {
      if (loop?.state !== "escalated") return incompletePlanReport(loop, submitted, { ...run(), gaps: result.gaps });
      notices.push(`The plan could not be checked again: ${result.gaps[0]?.reason}`);
      return finish(loop);
    }

    const expected = advance(loop, submitted);
    const text = expected.iteration >= MAX_ITERATIONS && verdict.text === seen.text ? plan.text : "";
    const page = planPage(planReportOf(expected, run()), branch);
    const next = await submit(session, found, {
      submitted,
      basedOn: loop?.version ?? 0,
      page,
      drafting: { ...drafting, text },
    });
    if (next) return finish(next);
    await sleep(100);
  }
  throw new GateError(`Other commands keep changing the loop ${identity.id}. Run this again when they have finished.`);
}
