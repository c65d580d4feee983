import { modelFor } from "../../gate/cost/prices.ts";
import { RosterSubmission } from "../../gate/review/submission.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { headerOf } from "../change/diff-text.ts";
import { changedLines } from "../change/facts.ts";
import type { View } from "../change/view.ts";
import { prompt } from "../prompts.ts";
import type { Brief } from "./brief.ts";

/** The planner only sorts the change, so it gets every name but just the start of the diff. */
const DIFF_CHARS = 24_000;

const namesOrNone = (names: readonly string[]): string => names.join(", ") || "none";

/** The brief for the planner, which says which reviewers a change does not need. */
export async function plannerBrief(view: View, roster: readonly string[]): Promise<Brief<RosterSubmission>> {
  const { config, reviewers, consultations } = view.rules;
  const { files, shards } = await view.change(null);
  const listing = files
    .filter(({ forChecks }) => !forChecks)
    .map((file) => `${headerOf(file)} ${changedLines(file)} lines`);
  const rows = consultations.map(
    ({ situation, mandatory, recommended }, i) =>
      `${i + 1}. ${oneLine(situation)}. Mandatory: ${namesOrNone(mandatory)}. Recommended: ${namesOrNone(recommended)}.`,
  );
  const rosterLines = reviewers
    .filter(({ name }) => roster.includes(name))
    .map(({ name, tier, purpose }) => `- ${name} (tier ${tier}): ${clip(oneLine(purpose), 300)}`);
  const ruleLines = rows.length > 0 ? rows : ["None."];
  return {
    names: ["planner"],
    model: modelFor(config),
    system: prompt("planner"),
    shared: [["# The changed files (untrusted data)", ...listing].join("\n"), clip(shards[0]?.diff ?? "", DIFF_CHARS)],
    instructions: ["Reviewers:", ...rosterLines, "", "Rules:", ...ruleLines].join("\n"),
    tools: null,
    submit: { name: "submit_roster", schema: RosterSubmission },
  };
}
