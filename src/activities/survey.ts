import { unique } from "../gate/collections.ts";
import { CONFIG_FILE } from "../gate/config.ts";
import { type Model, modelFor, unknownPriceNotice } from "../gate/cost/prices.ts";
import { dismissalOf } from "../gate/decisions/dismissal.ts";
import { LIMITS } from "../gate/limits.ts";
import { fitting } from "../gate/payload.ts";
import type { Claim } from "../gate/review/findings/finding.ts";
import { bySeverity } from "../gate/review/findings/severity.ts";
import type { Gap } from "../gate/review/report.ts";
import type { Job, ReviewRequest, Survey } from "../gate/review/survey.ts";
import { abridged, count } from "../gate/text.ts";
import { followDismissals } from "./change/dismissals.ts";
import { sidesOf } from "./change/exclusion.ts";
import { factsOf } from "./change/facts.ts";
import { inherit } from "./change/inheritance.ts";
import { guidesOf } from "./change/shard-text.ts";
import type { View, Views } from "./change/view.ts";
import { runChecks } from "./checks/run.ts";
import { digest } from "./digest.ts";
import { refit } from "./fix/refit.ts";
import { remembered } from "./remembered.ts";
import { candidatesOf, checkNames, commitFormatCandidate } from "./review/candidates.ts";
import { parseConfig } from "./rules/config.ts";
import { sizeNotices } from "./rules/guides/select.ts";

/** A change with more unreviewed files than this cannot pass anyway, so the rest are not listed as gaps. */
const MOST_FILE_GAPS = 10;

/** A hash of what the reviewers are told. A fix pass is possible only while it stays the same. */
export const rulesDigest = (view: View, job: Job): string =>
  digest([view.rules.digest, job.focus, job.policyContext.epoch]);

/**
 * Returns a notice if the change edits rule files, because its own versions of them are never used. Throws if it makes
 * the config invalid, because that config will be in force once the change is merged.
 */
export async function ignoredRuleNotices({ snapshot, rules, tree, entries, readForChecks }: View): Promise<string[]> {
  const inForce = await tree(snapshot.rulesTree);
  const edited = (await entries())
    .filter((entry) => sidesOf(entry).some(({ path }) => rules.isRule(path)))
    .filter(({ path, after }) => inForce.get(path)?.oid !== after?.oid)
    .map(({ path }) => path);
  if (edited.includes(CONFIG_FILE)) {
    const files = await readForChecks(snapshot.headTree, [CONFIG_FILE]);
    const file = files.get(CONFIG_FILE);
    if (file && "text" in file) parseConfig(file.text, `${CONFIG_FILE}, as this change has it`, "Correct it.");
  }
  if (edited.length === 0) return [];
  return [
    `Rules come from the base, so the change to ${abridged(edited)} did not apply. Try it with --rules-from disk.`,
  ];
}

type Dismissals = Survey["settings"]["dismiss"];
type ChangedFiles = Awaited<ReturnType<View["change"]>>["files"];

/** Keeps as many of the checks' claims as fit in a payload, worst first. Open claims that do not fit leave a gap. */
function fitChecks(claims: readonly Claim[], dismiss: Dismissals): { checks: Claim[]; gaps: Gap[] } {
  const isDismissed = (claim: Claim) => Boolean(dismissalOf(claim, dismiss));
  const dismissedLast = (a: Claim, b: Claim) => Number(isDismissed(a)) - Number(isDismissed(b));
  const ordered = claims.toSorted((a, b) => dismissedLast(a, b) || bySeverity(a, b));
  const checks = fitting(ordered, { bytes: LIMITS.responseBytes });
  const unlisted = claims.filter((claim) => !isDismissed(claim)).length - checks.length;
  if (unlisted <= 0) return { checks, gaps: [] };
  const reason = `The checks have ${count(unlisted, "more finding")} than fit. Fix these first.`;
  return { checks, gaps: [{ cause: "too-large", reason }] };
}

function unreviewedFileGaps(files: ChangedFiles, isAudit: boolean): Gap[] {
  const unreviewed = files.filter(({ status }) => status === "unreviewed");
  // An audit lists a private file as excluded. Otherwise it could never be complete.
  const counted = isAudit ? unreviewed.filter(({ forChecks }) => !forChecks) : unreviewed;
  return counted.slice(0, MOST_FILE_GAPS).map(({ path, reason, forChecks }) => ({
    cause: "not-covered",
    reason: forChecks
      ? `${path} is private, or was made from a private file, so no model read it. A person must review it.`
      : `${path} is a guard, but cannot be read: it is ${reason}.`,
  }));
}

function unknownPriceNotices(models: readonly Model[]): string[] {
  const ids = unique(models.filter(({ priced }) => !priced).map(({ id }) => id));
  return ids.map(unknownPriceNotice);
}

/** Reads the change and sums it up for the rules. The survey has no diffs or file lists, which would fill the history. */
async function surveyChange(view: View, request: ReviewRequest, env: NodeJS.ProcessEnv | null): Promise<Survey> {
  const { config, specs, consultations } = view.rules;
  const { commits, noisy } = request.job.policyContext;
  const model = modelFor(config);
  const change = await view.change(null);

  const paths = change.files.flatMap(sidesOf).map(({ path }) => path);
  const candidates = candidatesOf(view, paths);
  if (commits.length > 0) {
    const asideBytes = Buffer.byteLength(commits.join("\n") + change.shards[0]?.context);
    candidates.push(commitFormatCandidate(asideBytes));
  }
  checkNames(request.only, candidates);

  // An audit's shard adds no dependency and edits no rule, and the audit applies the dismissals to all shards at once.
  const isAudit = Boolean(view.snapshot.audit);
  const ruleNotices = isAudit ? [] : await ignoredRuleNotices(view);
  const guideNotices = sizeNotices(guidesOf(change.shards, view.rules));
  const checked = await runChecks(view, isAudit ? null : env);
  const dismiss = isAudit ? [] : [...config.dismiss, ...(await followDismissals(view, request.dismissed))];
  const { withBar, unplacedBar } = await view.areas();
  const { checks, gaps: checkGaps } = fitChecks(checked.claims.map(withBar), dismiss);
  const hasDependencyClaims = checked.claims.some(({ reviewer }) => reviewer === "check:dependencies");

  const inheritance = await inherit(view, request, rulesDigest(view, request.job), dismiss);
  const reviewerModels = [
    model,
    request.secondOpinion?.model ?? model,
    ...candidates.flatMap((each) => each.model ?? []),
  ];
  const models = request.checksOnly ? [] : reviewerModels;
  return {
    settings: {
      policy: config.policy,
      depth: config.depth,
      failOn: config.failOn,
      budgetUsd: config.budgetUsd,
      labels: config.labels,
      dismiss,
      model,
      mayGoUnread: request.checksOnly || request.allowEmpty,
      unplacedBar,
    },
    facts: factsOf(change),
    provisional: checked.notices.length > 0 || hasDependencyClaims,
    hasSpec: specs.size > 0,
    policyContext: { noisy },
    candidates,
    consultations,
    checks,
    gaps: [...unreviewedFileGaps(change.files, isAudit), ...checkGaps],
    inheritance: refit(inheritance, change, request),
    notices: [
      ...view.rules.notices,
      ...guideNotices,
      ...ruleNotices,
      ...checked.notices,
      ...unknownPriceNotices(models),
    ],
  };
}

export type Surveys = (request: ReviewRequest) => Promise<Survey>;

/** A command surveys the change before it needs a server, so the survey is cached for its workflow to use. */
export const surveysOf = (views: Views, env: NodeJS.ProcessEnv | null): Surveys =>
  remembered(async (request: ReviewRequest) => surveyChange(await views(request.job), request, env), 4);
