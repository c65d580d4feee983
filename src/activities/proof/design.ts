import { modelFor } from "../../gate/cost/prices.ts";
import { LIMITS } from "../../gate/limits.ts";
import { payloadBytes } from "../../gate/payload.ts";
import type { Claim } from "../../gate/review/findings/finding.ts";
import { type Experiment, ExperimentSubmission } from "../../gate/review/stages/proof-record.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { pathText } from "../change/diff-text.ts";
import { shardsFor } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import { maskSecrets } from "../checks/secrets.ts";
import { boundedText } from "../model/bounded-text.ts";
import type { Brief } from "../model/brief.ts";
import { toolsFor } from "../model/tools/index.ts";
import { prompt } from "../prompts.ts";

/** `sameFailure` numbers the other claims, from 2, that the experiment tests too. */
export type Design = { experiment: Experiment; sameFailure: number[] } | { impossible: string };

const DIFF_CHARS = 24_000;
const EXPERIMENT_BYTES = 12_000;

function describe({ file, line, side, title, quote, explanation, evidence }: Claim, index: number): string {
  const details = [title];
  if (quote) details.push(`Code: ${quote}`);
  details.push(explanation);
  if (evidence) details.push(`Fails when: ${evidence}`);
  const place = `${pathText(file)}:${line}${side === "base" ? " (deleted code)" : ""}`;
  const indented = details.filter((detail) => detail !== "").map((detail) => `  ${oneLine(detail)}`);
  return [`Claim ${index + 1}, at ${place}`, ...indented].join("\n");
}

/** The brief has only the claims and their own file's diff, so an edit to another file leaves it in the memo. */
export async function designBrief(view: View, claims: readonly Claim[]): Promise<Brief<ExperimentSubmission>> {
  const { rules } = view;
  const file = (await view.change(null)).byPath.get(claims[0]?.file ?? "");
  const [shard] = file ? shardsFor([file], rules, "What the change does to this file", LIMITS.shardBytes) : [];
  return {
    names: ["prover"],
    model: modelFor(rules.config),
    system: prompt("prove"),
    shared: [clip(shard?.diff ?? "", DIFF_CHARS)],
    instructions: claims.map(describe).join("\n\n"),
    tools: toolsFor(view),
    submit: { name: "submit_experiment", schema: ExperimentSubmission },
  };
}

/** Checks a model's experiment. The recorded text is the text that runs, so it is masked first and never cut short. */
export function designOf({ impossible, same_failure, oracle, probe, patch, control }: ExperimentSubmission): Design {
  if (impossible.trim()) return { impossible: `No experiment is possible: ${boundedText(impossible, 500)}` };
  const masked = (text: string) => maskSecrets("", text.replaceAll("\0", "").toWellFormed()).text;
  const edit = (given: Experiment["control"]) => ({
    file: masked(given.file).replace(/^\.\//, ""),
    old: masked(given.old),
    new: masked(given.new),
  });
  const experiment = {
    oracle: boundedText(oracle, 500),
    probe: masked(probe),
    patch: patch.map(edit),
    control: edit(control),
  };
  const isIncomplete = !experiment.oracle || !probe.trim() || patch.length === 0;
  if (isIncomplete) return { impossible: "The experiment lacks an oracle, a probe or a patch." };
  if (payloadBytes(experiment) > EXPERIMENT_BYTES) return { impossible: "The experiment is too long to record." };
  return { experiment, sameFailure: same_failure };
}
