import { groupBy, uniqueBy } from "../../../gate/collections.ts";
import { roughTokens } from "../../../gate/cost/estimate.ts";
import { modelFor } from "../../../gate/cost/prices.ts";
import { costUsd } from "../../../gate/cost/usage.ts";
import type { GuideListing } from "../../../gate/review/progress.ts";
import type { Tree } from "../files.ts";
import type { Rules } from "../rules.ts";
import { nameOf, unused } from "./guide.ts";
import { lookAlikesIn } from "./look-alikes.ts";
import { bytesOf, type Selection, scopesText, TOO_LARGE } from "./select.ts";

function whyNotApplied({ guides }: Rules, listed: ReadonlySet<string>) {
  return [...guides.values()]
    .filter(({ path }) => !listed.has(path))
    .map((guide) => {
      const reason = guide.text.trim() === "" ? "it is empty" : `it applies only to ${scopesText(guide)}`;
      return unused(guide.path, reason);
    });
}

/** Accounts for every rule file of the tree: what these prompts have of it and at what cost, or why they have nothing. */
export function listGuides(rules: Rules, tree: Tree, selections: readonly Selection[]): GuideListing {
  const { price } = modelFor(rules.config);
  const sent = selections.flatMap((selection) => selection.sent);
  const guides = [...groupBy(sent, ({ path, body }) => `${path}\0${body}`).values()].map((uses) => {
    const [guide] = uses;
    const tokens = roughTokens(bytesOf(guide));
    return {
      path: guide.path,
      appliesTo: scopesText({ ...guide, scopes: uses.flatMap(({ scopes }) => scopes) }),
      tokens,
      costUsd: uses.length * costUsd({ cacheWriteTokens: tokens }, price),
    };
  });

  const sentPaths = new Set(guides.map(({ path }) => path));
  const repeats = selections.flatMap((selection) => selection.repeats).filter(({ path }) => !sentPaths.has(path));
  const known = [
    ...rules.passedOver,
    ...selections.flatMap(({ tooLarge }) => tooLarge.map(({ path }) => unused(path, TOO_LARGE))),
    ...repeats.map(({ path, of }) => unused(path, `it repeats ${of}`)),
  ];
  const listed = new Set([...sentPaths, ...known.map(nameOf)]);
  const notApplied = whyNotApplied(rules, listed);
  const lookAlikes = lookAlikesIn(tree).filter(({ path }) => !listed.has(path) && !rules.guides.has(path));
  const passedOver = [...known, ...notApplied, ...lookAlikes].map((each) => ({
    path: nameOf(each),
    reason: each.reason,
  }));
  return { guides, passedOver: uniqueBy(passedOver, ({ path, reason }) => `${path}\0${reason}`) };
}
