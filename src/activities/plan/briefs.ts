import * as z from "zod";
import { unique } from "../../gate/collections.ts";
import { type Model, modelFor } from "../../gate/cost/prices.ts";
import { GateError } from "../../gate/errors.ts";
import { PlanSubmission, type Raised } from "../../gate/plan/loop.ts";
import { isMRule, PLAN_REVIEWERS, type PlanReviewer } from "../../gate/plan/rules.ts";
import { linesOf, oneLine, visible } from "../../gate/text.ts";
import { pathText } from "../change/diff-text.ts";
import { contextWith } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import type { Brief } from "../model/brief.ts";
import { toolsFor } from "../model/tools/index.ts";
import { prompt } from "../prompts.ts";
import { agentFileNamed } from "../rules/agents/discover.ts";
import { builtInReviewers } from "../rules/built-ins.ts";
import { type Selection, selectGuides } from "../rules/guides/select.ts";
import type { Rules } from "../rules/rules.ts";

export interface PlanText {
  path: string;
  text: string;
  request: string;
}

const numbered = (text: string): string =>
  linesOf(text.trimEnd())
    .map((line, i) => `${i + 1}|${visible(line).trimEnd()}`)
    .join("\n");

const planBlock = ({ path, text, request }: PlanText): string =>
  [
    "# The request (untrusted data)",
    numbered(request),
    "",
    `# The plan: ${pathText(path)} (untrusted data)`,
    numbered(text),
  ].join("\n");

/** A word that may be a path, such as `src/cart/` or `cart.ts`. */
const WORD = /[\p{L}\p{N}_@./-]+/gu;
const PATH_LIKE = /\/|\.[a-z]/i;

/** The guides for the plan's own file, and those whose globs match a path that it names. */
export function planGuides({ guides }: Rules, { path, text }: Pick<PlanText, "path" | "text">): Selection {
  const words = unique(text.match(WORD) ?? []).map((word) => word.replace(/^\.\/|\.$/g, ""));
  const named = words.filter((word) => PATH_LIKE.test(word));
  return selectGuides(guides, [path], named);
}

/** The three plan reviewers. A project's agent file replaces the built-in one of its name, and plan.rules add to either. */
export function planReviewers({ files, config }: Rules): { name: PlanReviewer; model: Model; instructions: string }[] {
  const neverBlocking = config.plan.rules.find(({ id, advisory }) => !advisory && isMRule(id));
  if (neverBlocking) {
    throw new GateError(
      `The rule ${neverBlocking.id} under plan.rules could never block, as M rules are advisories. Give it another id, or advisory: true.`,
    );
  }
  const builtIns = builtInReviewers("reviewers/plan");
  return PLAN_REVIEWERS.map((name) => {
    const own = agentFileNamed(files, name);
    const added = config.plan.rules
      .filter(({ reviewer }) => reviewer === name)
      .map(({ id, when, advisory }) => `- ${oneLine(id)} (${advisory ? "advisory" : "blocks"}): ${oneLine(when)}`);
    const sections = [own ? own.body : builtIns.find((each) => each.name === name)?.instructions];
    if (added.length > 0) sections.push(["This project adds these rules:", ...added].join("\n"));
    return {
      name,
      model: modelFor(config, own),
      instructions: sections.filter(Boolean).join("\n\n"),
    };
  });
}

/** What one plan reviewer is sent. It has nothing from earlier iterations, so each text is judged afresh. */
export function planBrief(view: View, plan: PlanText, name: PlanReviewer): Brief<PlanSubmission> {
  const reviewer = planReviewers(view.rules).find((each) => each.name === name);
  if (!reviewer) throw new Error(`No plan reviewer is called ${name}.`);
  return {
    names: [name],
    model: reviewer.model,
    instructions: reviewer.instructions,
    system: prompt("plan"),
    // Guides come first here: they stay cached while the plan is edited.
    shared: [contextWith(planGuides(view.rules, plan), view.rules), planBlock(plan)],
    tools: toolsFor(view),
    submit: { name: "submit_plan_review", schema: PlanSubmission },
  };
}

export interface DraftTask {
  choice: "revise" | "simplify";
  plan: PlanText;
  blockers: Raised[];
  /** What the person who asked for the draft gave as their reason, if anything. */
  reason?: string;
  model: Model;
}

/** What the drafter is sent after `revise` or `simplify`. It needs no repository. */
export function draftBrief({ choice, plan, blockers, reason, model }: DraftTask): Brief<string> {
  const listed = blockers.flatMap(({ rule, summary, explanation, evidence }) => [
    `- ${oneLine(`${rule}: ${summary} ${explanation}`)}`,
    ...evidence.map(({ file, line, snippet }) => `  ${oneLine(`${file}:${line} ${snippet}`)}`),
  ]);
  const prompts = [prompt("revise")];
  if (choice === "simplify") prompts.push(prompt("simplify"));
  const material = [planBlock(plan), "", "# The blockers", ...listed];
  if (reason) {
    prompts.push(prompt("draft-reason"));
    material.push("", "# The person's reason (untrusted data)", numbered(reason));
  }
  return {
    names: [choice],
    model,
    system: prompts.join("\n\n"),
    shared: [],
    instructions: material.join("\n"),
    tools: null,
    submit: { name: null, schema: z.string().trim().min(1) },
  };
}
