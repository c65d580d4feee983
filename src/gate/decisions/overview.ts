// What a waiting workflow says of itself in its Temporal memo. That is the only part of its page which can change and
// still be read with no worker, and the list of workflows gets it too.
import { fitting } from "../payload.ts";
import type { PlanLoop } from "../plan/loop.ts";
import type { PlanIdentity } from "../plan/rules.ts";
import type { Decision } from "../review/report.ts";
import { clip, count, linesOf, visible } from "../text.ts";
import { PLAN_CHOICES, REVIEW_CHOICES } from "./answer.ts";
import { dismissalEffect, needsAnswer, passesByDismissal } from "./dismissal-effect.ts";
import type { Ignored, Question } from "./question.ts";

/** The columns that the list of workflows can show. */
export const LISTING_COLUMNS = ["State", "Repository", "Subject"] as const;
export type Listing = Record<(typeof LISTING_COLUMNS)[number], string>;

/** A column's name as a search attribute, on a cluster that has registered it. */
export const attributeOf = (column: keyof Listing): string => `ReviewGate${column}`;

export const searchAttributesOf = (listing: Listing): Record<string, string[]> =>
  Object.fromEntries(LISTING_COLUMNS.map((column) => [attributeOf(column), [listing[column]]]));

/** The web UI sorts a memo's keys, and keeps the order of the fields within each. */
export type Overview = {
  about: Record<string, unknown>;
  blockers?: unknown[];
  findings?: unknown[];
  listing: Listing;
};

/** A state as the list of workflows names it, and as its page does. */
export type StateWords = readonly [label: string, headline: string];

export const NEEDS_ANSWER = "Needs an answer";

/** The state of a workflow that does the reviewing, and never waits for a person. */
export const ASKS_NOTHING = "Asks nothing";

/** Temporal sends a workflow's memo with every listing of workflows, so it has to be small. */
const LIST_BYTES = 16_000;

/** An SQL visibility store holds 255 characters in a keyword. */
const KEYWORD_CHARS = 250;

export const PLAN_WORDS: Record<PlanLoop["state"] | "superseded", StateWords> = {
  escalated: [NEEDS_ANSWER, "This plan keeps failing review, and waits for your decision"],
  failed: ["Waits for an edit", "This plan waits for its author to edit it. No question is open"],
  passed: ["Passed", "This plan passed"],
  overridden: ["Overridden", "This plan passed by override"],
  cancelled: ["Cancelled", "Cancelled: this plan does not pass"],
  expired: ["Expired", "Expired: nothing happened in time"],
  superseded: ["Superseded", "Out of date: the plan was reviewed again, and a newer run asks about it"],
};

export function questionWords(question: Question): StateWords {
  if (question.decision?.choice === "override") return ["Overridden", "This change passes by override"];
  if (passesByDismissal(question)) return ["Passes after dismissals", "This change now passes, and needs no answer"];
  if (question.decision) return ["Cancelled", "Cancelled: the question was closed without an override"];
  if (question.state === "open") return [NEEDS_ANSWER, "This review did not pass, and waits for your decision"];
  if (question.state === "expired") return ["Expired", "Expired: nobody answered in time"];
  return ["Withdrawn", "Withdrawn: the branch was reviewed again, or this workflow was cancelled"];
}

/** A repository that has no remote is known by the path of its `.git` folder. */
const nameOf = (repository: string): string => repository.replace(/^\/(?:.*\/)?([^/]+)\/\.git$/, "$1");

export const listingOf = (state: string, repository: string, subject: string): Listing => ({
  State: state,
  Repository: clip(nameOf(repository), KEYWORD_CHARS),
  Subject: clip(subject, KEYWORD_CHARS),
});

export const planListing = ({ repository, plan, branch }: PlanIdentity, state: string): Listing =>
  listingOf(state, repository, `${plan} on ${branch}`);

function asMuchAsFits(items: readonly unknown[], id: string): unknown[] {
  const shown = fitting(items, { bytes: LIST_BYTES });
  const more = items.length - shown.length;
  return more === 0 ? shown : [...shown, `${count(more, "more item")}: review-gate show ${id}`];
}

const refusalLine = (refusal: Ignored | null) =>
  refusal ? `${refusal.choice} was ignored: ${refusal.why}.` : undefined;

const decisionFields = (decision: Decision | null) =>
  decision ? { choice: decision.choice, by: decision.by, reason: decision.reason } : undefined;

const howToAnswer = (choices: Record<string, string>) => ({
  steps:
    "Choose More Actions, then Send a Signal. Under Data, type your reason in double quotes. Then reload this page.",
  note: "This page changes only when a worker runs. An answer that you have sent is kept until then.",
  ...Object.fromEntries(Object.entries(choices).map(([name, what]) => [name, what.replace(/[`"]/g, "")])),
});

function draftLines({ status, text }: NonNullable<PlanLoop["draft"]>, id: string): unknown[] {
  if (status === "pending") return ["It appears here once a worker has written it."];
  if (status === "failed") return [`No draft could be made: ${text}`];
  return asMuchAsFits(linesOf(visible(text)).filter(Boolean), id);
}

export function planOverview(loop: PlanLoop, state: keyof typeof PLAN_WORDS, refusal: Ignored | null): Overview {
  const { id, iteration, latest, decision, draft } = loop;
  const [label, headline] = PLAN_WORDS[state];
  const blockers = latest.blockers.map(({ rule, summary, explanation }) => ({ rule, summary, explanation }));
  return {
    about: {
      lastAnswer: refusalLine(refusal),
      state: `${headline}. Iteration ${iteration} has ${count(blockers.length, "blocker")}.`,
      decision: decisionFields(decision),
      draft: draft ? draftLines(draft, id) : undefined,
      request: clip(loop.request, 500),
      howToAnswer: state === "escalated" ? howToAnswer(PLAN_CHOICES) : undefined,
    },
    blockers: asMuchAsFits(blockers, id),
    listing: planListing(loop, label),
  };
}

/** A review's gaps, and the findings that have not been dismissed. */
interface Remaining {
  gaps: readonly string[];
  findings: readonly { id: string; line: string; explanation: string }[];
}

export function questionOverview(question: Question, { gaps, findings }: Remaining, refusal: Ignored | null): Overview {
  const remaining = [
    ...gaps.map((reason) => ({ notReviewed: reason })),
    ...findings.map(({ id, line, explanation }) => ({ [id]: line, explanation })),
  ];
  const { id, repository, track, decision, conclusion } = question;
  const [label, headline] = questionWords(question);
  return {
    about: {
      lastAnswer: refusalLine(refusal),
      state: `${headline}.`,
      verdict: dismissalEffect(question) || (conclusion?.verdict ?? undefined),
      decision: decisionFields(decision),
      howToAnswer: needsAnswer(question) ? howToAnswer(REVIEW_CHOICES) : undefined,
    },
    findings: asMuchAsFits(remaining, id),
    listing: listingOf(label, repository, track),
  };
}
