import { setTimeout as sleep } from "node:timers/promises";
import type { Outcome } from "../../gate/review/report.ts";

export const EXIT_CODES: Record<Outcome, number> = { passed: 0, blocked: 1, incomplete: 2, waiting: 3 };

/** Claude Code takes exit code 2 from a hook as an order to go on working, so a hook's errors have another. */
export const HOOK_ERROR = 1;

/** The codes with which a shell reports SIGINT and SIGTERM. */
export const INTERRUPTED = 130;
export const TERMINATED = 143;

type CleanUp = (isInterrupted: boolean) => Promise<void>;

let cleanUp: CleanUp = async () => {};
let cleanUpTimeoutMs = 4000;
/** When set, it replaces the exit code that a signal would give. */
let codeOnSignal: number | undefined;
let exiting: Promise<never> | undefined;

/** Sets the clean-up for any kind of exit. It is told if the cause is Ctrl-C. */
export function beforeExit(ofCommand: CleanUp): void {
  cleanUp = ofCommand;
}

/** Makes a signal exit with 0, for a command that runs until it is stopped. Its clean-up gets `graceMs` longer. */
export function stayUntilStopped(graceMs = 0): void {
  cleanUpTimeoutMs += graceMs;
  codeOnSignal = 0;
}

export const exitOnSignal = (code: number) => () => exit(codeOnSignal ?? code);

export const isExiting = (): boolean => exiting !== undefined;

async function runCleanUp(isInterrupted: boolean): Promise<void> {
  try {
    await cleanUp(isInterrupted);
  } catch {
    // The exit code does not change.
  }
}

/** Cleans up and ends the process. The first call decides the code. `printLast` runs once live progress has ended. */
export function exit(code: number, printLast?: () => void): Promise<never> {
  async function cleanUpAndExit(): Promise<never> {
    await Promise.race([runCleanUp(code === INTERRUPTED), sleep(cleanUpTimeoutMs)]);
    printLast?.();
    await new Promise((resolve) => process.stderr.write("", resolve));
    process.exit(code);
  }
  exiting ??= cleanUpAndExit();
  return exiting;
}
