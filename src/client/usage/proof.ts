import { type Command, Option } from "commander";
import { type AddCommand, PLAIN_FORMATS, withOutput } from "./shared.ts";

export function addProof(add: AddCommand, review: Command): void {
  const prove = new Option("--prove", "test grave findings by experiment, which runs the change's code in a sandbox");
  const opinion = new Option(
    "--second-opinion <when>",
    "also ask another family's model, beside the others or on a pass",
  );
  review
    .optionsGroup("Further stages:")
    .addOption(prove.conflicts("checksOnly"))
    .addOption(opinion.choices(["with", "after"]).conflicts("checksOnly"));

  const fix = add("fix", () => import("../commands/fix.ts"))
    .description("Apply the autofixes of a review")
    .argument("[ids...]", "the findings to fix (default: ask about each), and a report (default: the branch's latest)")
    .option("--all", "apply every valid autofix, without asking")
    .option("--except <ids...>", "apply all but these findings' autofixes, without asking");
  withOutput(fix, PLAIN_FORMATS);
}
