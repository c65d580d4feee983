import { Command, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { POLICY_NAMES } from "../gate/policies/index.ts";
import { FORMATS } from "../report/formats.ts";
import { beforeExit, exit } from "./exit.ts";
import { duration, filled, formatOption, outputOption, repeated, usd } from "./options.ts";
import type { Session } from "./session.ts";

/** A command's module. It gets its arguments and flags as commander has parsed them, and gives the exit code. */
type Loader = () => Promise<{ run(session: Session, flags: never, ...args: never[]): Promise<number> }>;

const PLAIN_FORMATS = ["text", "markdown", "json"] as const;

const withOutput = (command: Command, formats: Parameters<typeof formatOption>[0]) =>
  command.addOption(formatOption(formats)).addOption(outputOption());

const withModel = (command: Command) =>
  command
    .option("--model <id>", "a model id, or opus, sonnet or haiku", filled)
    .option("--budget <usd>", "the most to spend", usd)
    .option("--timeout <duration>", "each reviewer's time limit (default: 15m)", duration)
    .option("--rules-from <source>", "read the rules from `disk` or a ref, not the base", filled);

function describeReview(command: Command): void {
  command
    .description("Review a change")
    .argument("[paths...]", "review only these files or folders")
    .optionsGroup("Which change:")
    .option("--base <ref>", "commits since the merge base with this ref", filled)
    .option("--head <ref>", "up to this ref (default: HEAD)", filled)
    .addOption(new Option("--staged", "the index").conflicts(["base", "head"]))
    .addOption(
      new Option("--pre-push", "the refs that git gives a pre-push hook").conflicts(["base", "head", "staged"]),
    )
    .option("--allow-empty", "pass when there is nothing to review")
    .optionsGroup("How to review it:")
    .addOption(new Option("--policy <name>", "who reviews, and what counts").choices(POLICY_NAMES))
    .addOption(
      new Option("--fail-on <level>", "the mildest verdict that blocks").choices([
        "reject",
        "needs-work",
        "conditions",
        "never",
      ]),
    )
    .option("--reviewer <name>", "only this reviewer (repeatable)", repeated)
    .option("--spec <file>", "check the change against this spec (repeatable)", repeated)
    .option("--focus <text>", "what to look at hardest")
    .option("--gated", "run the tiers in turn, and stop at a blocker")
    .addOption(new Option("--checks-only", "only the checks that need no model").conflicts("reviewer"))
    .option("--dry-run", "show the roster, shards and estimated cost");
  withModel(command)
    .optionsGroup("Earlier passes:")
    .option("--full", "read the whole change, with no fix pass")
    .addOption(new Option("--fresh", "use no stored result, memoised turn or earlier finding").conflicts("prior"))
    .option("--prior <report>", "take the earlier findings from this JSON report", filled)
    .optionsGroup("Result:");
  withOutput(command, FORMATS)
    .option("--run-dir <dir>", "also write report.json and report.md here", filled)
    .option("--wait", "if it does not pass, wait for a person's decision");
}

/** Only the command that runs is loaded, which keeps --help quick. */
export function createProgram(): Command {
  const program = new Command("review-gate")
    .description("The AI review gate that a team can make a required check.")
    .version(manifest.version)
    .option("-C <dir>", "run as if started in this folder", filled)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", "\nExit codes: 0 passed, 1 blocked, 2 incomplete or an error, 3 waiting.")
    .exitOverride();

  const command = (name: string, load: Loader, parent = program) =>
    parent.command(name).action(async function (this: Command) {
      const [{ openSession }, { run }] = await Promise.all([import("./session.ts"), load()]);
      const session = openSession({ cwd: program.opts().C ?? ".", env: process.env, stderr: process.stderr });
      beforeExit(session.close);
      await exit(await run(session, this.opts() as never, ...(this.processedArgs as never[])));
    });

  describeReview(command("review", () => import("./commands/review.ts")));

  withOutput(
    command("reviewers", () => import("./commands/reviewers.ts")),
    PLAIN_FORMATS,
  )
    .description("List the reviewers, and the agent files that are not taken for one")
    .option("--rules-from <source>", "read the rules from `disk` or a ref (default: HEAD)", filled);

  return program;
}
