// Runs a command line inside the test's process, which saves the second that the built command needs to start.
import { CommanderError } from "commander";
import { pickBy } from "es-toolkit";
import { vi } from "vitest";
import { createProgram } from "../../src/client/program.ts";
import { EXIT_CODES } from "../../src/client/terminal/exit.ts";
import { messageOf } from "../../src/gate/errors.ts";
import { CommandExit, runCleanUps } from "./command-exit.ts";
import { commandResult } from "./project.mjs";

/** Collects what is written to the stream, until the returned function is called for it. */
function capture(stream: NodeJS.WriteStream): () => string {
  let written = "";
  const spy = vi.spyOn(stream, "write").mockImplementation((text, ...rest) => {
    written += text;
    rest.find((each) => typeof each === "function")?.();
    return true;
  });
  return () => {
    spy.mockRestore();
    return written;
  };
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommandExit) return error.code;
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.incomplete;
  process.stderr.write(`review-gate: ${messageOf(error)}\n`);
  return EXIT_CODES.incomplete;
}

let isRunning = false;

/** The command takes over the process's variables and output, so only one can run at a time. It gets no input. */
export async function runInProcess(args: string[], { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }) {
  if (isRunning) throw new Error("A command already runs in this process. Use `start` for one that runs beside it.");
  isRunning = true;
  const ownEnv = process.env;
  process.env = pickBy(env, (value) => value !== undefined);
  const stdout = capture(process.stdout);
  const stderr = capture(process.stderr);
  const output = { stdout: "", stderr: "" };
  let code: unknown;
  try {
    code = await createProgram()
      .parseAsync(["-C", cwd, ...args], { from: "user" })
      .catch(exitCodeFor);
    await runCleanUps();
  } finally {
    output.stdout = stdout();
    output.stderr = stderr();
    process.env = ownEnv;
    isRunning = false;
  }
  return commandResult(code, output);
}
