import { isUtf8 } from "node:buffer";
import { finished } from "node:stream/promises";
import { type SimpleGit, simpleGit } from "simple-git";
import { GateError, messageOf } from "../../gate/errors.ts";
import { clip } from "../../gate/text.ts";

interface RunOptions {
  input?: string;
  /** Exit codes besides 0 that are not a failure. */
  allow?: number[];
  timeoutMs?: number;
  /** Receives what git prints on standard error, even when the command goes on to succeed. */
  onWarning?(text: string): void;
}

export interface Git {
  run(args: string[], options?: RunOptions): Promise<string>;
  /** The same, for output that is not text. */
  bytes(args: string[], options?: RunOptions): Promise<Buffer>;
  /** The same git, in another folder or with more variables. */
  with(more: { cwd?: string; env?: NodeJS.ProcessEnv }): Git;
}

const FIXED_VARIABLES = {
  LC_ALL: "C",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_REPLACE_OBJECTS: "1",
  GIT_NO_LAZY_FETCH: "1",
};

export const MISSING_OBJECTS =
  "In a partial clone, fetch the missing objects with `git fetch --refetch --no-filter`; otherwise run `git fsck`.";

const MISSING_OBJECT_ERROR = /unable to read|bad (tree )?object|could not fetch|lazy fetching/;

function explainFailure(args: string[], error: unknown): GateError {
  const message = clip(messageOf(error).trim(), 1000);
  if (message.includes("spawn git ENOENT")) return new GateError("git was not found. Install it, and put it on PATH.");
  const remedy = MISSING_OBJECT_ERROR.test(message) ? ` ${MISSING_OBJECTS}` : "";
  return new GateError(`git ${args[0]} failed: ${message}${remedy}`);
}

const NON_ASCII_RUN = /[\x80-\xff]+/g;

/** A file name may be any bytes. Those that are not UTF-8 are written as `\xNN`, so that two names never read as one. */
function decodeOutput(output: Buffer): string {
  if (isUtf8(output)) return output.toString();
  return output.toString("latin1").replace(NON_ASCII_RUN, (run) => {
    const bytes = Buffer.from(run, "latin1");
    return isUtf8(bytes) ? bytes.toString() : bytes.toString("hex").replace(/../g, "\\x$&");
  });
}

/** A simple-git client for one command. The command counts as done when git exits, even if output is still to come. */
function clientFor(cwd: string, env: NodeJS.ProcessEnv, { input, allow = [], timeoutMs }: RunOptions): SimpleGit {
  const git = simpleGit({
    baseDir: cwd,
    allowEnvironment: Object.keys(env),
    // These are the user's own settings, such as safe.directory in CI.
    allowConfig: ["*"],
    unsafe: { allowUnsafeConfigEnvCount: true },
    // With `false` for either, simple-git keeps each command, and the activity that ran it, in memory for ever.
    completion: { onClose: true, onExit: true },
    // By default, simple-git takes a failure that printed nothing on standard error for a success.
    errors(error, { exitCode }) {
      if (exitCode === 0 || allow.includes(exitCode)) return undefined;
      return error ?? Buffer.from(`exit ${exitCode}`);
    },
    input: () => input,
    abort: timeoutMs ? AbortSignal.timeout(timeoutMs) : undefined,
  });
  return git.env(env);
}

/** Reads one of git's streams to its end, in place of simple-git. */
async function readToEnd(stream: NodeJS.ReadableStream): Promise<Buffer> {
  const chunks: Buffer[] = [];
  stream.removeAllListeners("data").on("data", (chunk) => chunks.push(chunk));
  // simple-git waits 50 ms more for a command that printed nothing. An empty chunk counts as output, and avoids that.
  process.nextTick(() => stream.emit("data", Buffer.alloc(0)));
  await finished(stream, { writable: false });
  return Buffer.concat(chunks);
}

async function outputOf(git: SimpleGit, args: string[], { onWarning }: RunOptions): Promise<Buffer> {
  // It gives neither stream if git was not started, or if either one broke off.
  let reading: Promise<Buffer[]> = Promise.resolve([]);
  git.outputHandler((_, stdout, stderr) => {
    reading = Promise.all([readToEnd(stdout), readToEnd(stderr)]).catch(() => []);
  });
  const [command] = await Promise.allSettled([git.raw(args)]);
  const [output, errorOutput] = await reading;
  const warnings = errorOutput?.toString();
  if (command.status === "rejected") throw warnings ? new Error(warnings) : command.reason;
  if (!output) throw new Error("its output was cut off");
  if (warnings) onWarning?.(warnings);
  return output;
}

/** Git in a folder, with these variables and none of this process's own. */
export function gitAt(cwd: string, variables: NodeJS.ProcessEnv): Git {
  const entries = Object.entries({ ...variables, ...FIXED_VARIABLES });
  const env = Object.fromEntries(entries.filter(([, value]) => value !== undefined));

  async function bytes(args: string[], options: RunOptions = {}): Promise<Buffer> {
    try {
      return await outputOf(clientFor(cwd, env, options), args, options);
    } catch (error) {
      throw explainFailure(args, error);
    }
  }

  return {
    bytes,
    run: async (args, options) => decodeOutput(await bytes(args, options)),
    with: (more) => gitAt(more.cwd ?? cwd, { ...variables, ...more.env }),
  };
}

export const nulTerminated = (fields: readonly string[]): string => `${fields.join("\0")}\0`;

export const splitNul = (output: string): string[] => output.split("\0").slice(0, -1);

/** Parses the output of `git config --list -z`. The value is null for a key that is written without one. */
export function parseConfig(output: string): { key: string; value: string | null }[] {
  return splitNul(output).map((entry) => {
    const [key = "", ...valueLines] = entry.split("\n");
    return { key, value: valueLines.length > 0 ? valueLines.join("\n") : null };
  });
}
