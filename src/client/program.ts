import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { GateError, messageOf } from "../gate/errors.ts";
import type { Session } from "./session.ts";
import { addAgents } from "./usage/agents.ts";
import { addCi } from "./usage/ci.ts";
import { addDecisions, addPlan } from "./usage/decisions.ts";
import { addDisagreeing } from "./usage/disagreeing.ts";
import { addEval } from "./usage/eval.ts";
import { addFleet } from "./usage/fleet.ts";
import { nonEmpty } from "./usage/parsers.ts";
import { addProof } from "./usage/proof.ts";
import { addReview, addReviewers } from "./usage/review.ts";
import { addSetUp } from "./usage/set-up.ts";
import type { AddCommand } from "./usage/shared.ts";
import { addStats } from "./usage/stats.ts";

/** Opens a session in the folder, and runs a command in it. The command gives its exit code. */
export type Execute = (cwd: string, command: (session: Session) => Promise<number>) => Promise<void>;

export function createProgram(execute: Execute): Command {
  const program = new Command("review-gate")
    .description("The AI review gate that a team can make a required check.")
    .version(manifest.version)
    .option("-C <dir>", "run as if started in this folder", nonEmpty)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", "\nExit codes: 0 passed, 1 blocked, 2 incomplete or an error, 3 waiting.")
    .exitOverride();

  const add: AddCommand = (name, load, parent = program) => {
    const command = parent.command(name);
    if (!load) return command;
    return command.action(async () => {
      const { run } = await load();
      const flags = command.opts() as never;
      const args = command.processedArgs as never[];
      await execute(program.opts().C ?? ".", (session) => run(session, flags, ...args));
    });
  };

  const review = addReview(add);
  addPlan(add);
  addDecisions(add);
  addDisagreeing(add);
  addReviewers(add);
  addFleet(add);
  addCi(review);
  addSetUp(add);
  addAgents(add);
  addProof(add, review);
  addEval(add);
  addStats(add);
  return program;
}

/** `--name=value`, so that no value can be taken for a flag. */
function argumentsFor(name: string, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((each) => argumentsFor(name, each));
  if (value === undefined || value === false) return [];
  const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  return [value === true ? flag : `${flag}=${value}`];
}

/** Checks and converts the typed client's options by the same definitions as a command's flags. */
export function parseFlags<T>(commandName: string, options: object, operands: readonly string[] = []): T {
  const program = createProgram(async () => {});
  const command = program.commands.find((each) => each.name() === commandName);
  if (!command) throw new Error(`There is no command ${commandName}.`);
  const args = Object.entries(options).flatMap(([name, value]) => argumentsFor(name, value));
  command.configureOutput({ writeErr() {} }).action(() => {});
  try {
    return command.parse([...args, "--", ...operands], { from: "user" }).opts() as T;
  } catch (error) {
    throw new GateError(messageOf(error).replace(/^error: /, ""));
  }
}
