// Runs a command line inside the test's process, which saves the second that the built command needs to start.
import { Writable } from "node:stream";
import { CommanderError } from "commander";
import { pickBy } from "es-toolkit";
import { onTestFinished } from "vitest";
import { createProgram } from "../../src/client/program.ts";
import { openSession, type Session } from "../../src/client/session.ts";
import { EXIT_CODES } from "../../src/client/terminal/exit.ts";
import { messageOf } from "../../src/gate/errors.ts";
import { commandResult } from "./project.mjs";

interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const definedIn = (env: NodeJS.ProcessEnv) => pickBy(env, (value) => value !== undefined);

/** A stream that adds what is written to it to one field of `seen`. */
function streamInto(seen: Record<string, string>, field: string): Writable {
  return new Writable({
    write(text, _encoding, done) {
      seen[field] += text;
      done();
    },
  });
}

function launch(args: string[], { cwd, env }: Place) {
  const seen = { stdout: "", stderr: "" };
  const stdout = streamInto(seen, "stdout");
  const stderr = streamInto(seen, "stderr");
  let session: Session | undefined;
  let code: number | undefined;
  let hasEnded = false;

  const program = createProgram(async (folder, command) => {
    session = openSession({ cwd: folder, env: definedIn(env), stdout, stderr });
    code = await command(session);
  });
  // Each subcommand has taken over this very object, so it is changed in place.
  Object.assign(program.configureOutput(), {
    writeOut: (text: string) => stdout.write(text),
    writeErr: (text: string) => stderr.write(text),
  });

  function fail(error: unknown): void {
    const isFromCommander = error instanceof CommanderError;
    if (!isFromCommander) stderr.write(`review-gate: ${messageOf(error)}\n`);
    code = isFromCommander && error.exitCode === 0 ? 0 : EXIT_CODES.incomplete;
  }

  const stop = () => session?.close();

  async function run() {
    await program.parseAsync(["-C", cwd, ...args], { from: "user" }).catch(fail);
    await stop();
    hasEnded = true;
    return commandResult(code, seen);
  }

  return { seen, done: run(), hasEnded: () => hasEnded, stop };
}

/**
 * Starts a command that runs beside the test's other commands, and is stopped when the test ends. `seen` is its output
 * so far, and `done` gives its result. It takes no signal and no input, and libraries do not see its variables.
 */
export function startInProcess(args: string[], place: Place) {
  const command = launch(args, place);
  onTestFinished(command.stop);
  return command;
}

let isRunning = false;

/** Runs a command to its end. It takes over the process's variables, so only one can run at a time. It gets no input. */
export async function runInProcess(args: string[], place: Place) {
  if (isRunning) throw new Error("A command already runs in this process. Use `startInProcess` for one beside it.");
  isRunning = true;
  const ownEnv = process.env;
  process.env = definedIn(place.env);
  try {
    return await launch(args, place).done;
  } finally {
    process.env = ownEnv;
    isRunning = false;
  }
}
