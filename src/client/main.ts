import { CommanderError } from "commander";
import { GateError, messageOf } from "../gate/errors.ts";
import { oneLine } from "../gate/text.ts";
import { createProgram, type Execute } from "./program.ts";
import { beforeExit, EXIT_CODES, exit, exitOnSignal, HOOK_ERROR, INTERRUPTED, TERMINATED } from "./terminal/exit.ts";

const remedyFor = (message: string): string =>
  /^E(NOSPC|DQUOT|ROFS|ACCES)\b/.test(message)
    ? "Make room on the disk or check its permissions, or move the state folder with REVIEW_GATE_HOME."
    : "Set REVIEW_GATE_DEBUG=1 to see where.";

function failWith(code: number, error: unknown): Promise<never> {
  if (error instanceof CommanderError) return exit(error.exitCode === 0 ? 0 : code);
  const hint = error instanceof GateError ? "" : `. ${remedyFor(messageOf(error))}`;
  return exit(code, () => {
    console.error(`review-gate: ${oneLine(messageOf(error))}${hint}`);
    if (process.env.REVIEW_GATE_DEBUG) console.error(error);
  });
}

const executeAndExit: Execute = async (cwd, command) => {
  const { openSession } = await import("./session.ts");
  const session = openSession({ cwd, env: process.env, stderr: process.stderr });
  // Ctrl-C cancels a review on a fleet. Any other end of the command leaves it to finish.
  beforeExit((isInterrupted) => session.close({ isCancelled: isInterrupted }));
  await exit(await command(session));
};

export async function main(): Promise<void> {
  const program = createProgram(executeAndExit);
  const fail = (error: unknown) => failWith(program.args[0] === "hook" ? HOOK_ERROR : EXIT_CODES.incomplete, error);
  // Should the event loop run dry before a verdict, that must not read as a pass.
  process.exitCode = EXIT_CODES.incomplete;
  process.on("uncaughtException", fail);
  process.on("SIGINT", exitOnSignal(INTERRUPTED));
  process.on("SIGTERM", exitOnSignal(TERMINATED));
  // A reader such as `head` may close the pipe. The exit code still stands.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  await program.parseAsync().catch(fail);
}

/** The other way into the bundle, for the typed client. */
export async function loadCalls() {
  const { calls } = await import("./api/calls.ts");
  return calls;
}
