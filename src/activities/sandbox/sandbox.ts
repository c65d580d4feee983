import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { GateError, messageOf } from "../../gate/errors.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { type Layout, mountsFor, probePath, SYSTEM_PATH } from "./mounts.ts";
import { type CopiedFile, tarOf } from "./tar.ts";

export interface Sandboxed extends Layout {
  files: ReadonlyMap<string, CopiedFile>;
  script: string;
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Ran {
  /** The exit code, or the limit that stopped it. */
  ending: number | "timed-out" | "flooded";
  stdout: string;
  stderr: string;
}

const OUTPUT_BYTES = 2 ** 20;
const MEMORY_BYTES = 2 ** 31;
const PROCESSES = 512;

const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"],
  ...["--die-with-parent", "--new-session", "--clearenv"],
];

// The copy arrives on standard input and lives in the sandbox's memory, so even kill -9 leaves none of it behind.
// Descriptor 3 tells a failure to start from a failure of the script, and ends it here if the command has died already.
const START = `
tar -x -m --no-same-owner -f - && limit=$(command -v prlimit) || exit
echo 1000 > /proc/self/oom_score_adj
echo >&3 || exit
PATH=$2 exec "$limit" --data=${MEMORY_BYTES} --nproc=${PROCESSES} --core=0 -- /bin/sh -c "$1" probe 3>&- < /dev/null`;

const unusable = (why: string) =>
  new GateError(
    `--prove runs the change's code, and there is no working sandbox to run it in (${clip(oneLine(why), 300)}). It needs Linux, with bubblewrap 0.8 or later and user namespaces. Install and allow them, or leave out --prove.`,
  );

/** Runs a shell script on a private copy of the files, with no network, no variables of ours and limits. */
export async function runSandboxed(task: Sandboxed): Promise<Ran> {
  const variables = { PATH: SYSTEM_PATH, HOME: "/tmp", LANG: "C.UTF-8", NO_COLOR: "1" };
  const args = [
    ...[...ISOLATION, ...mountsFor(task), "--chdir", task.root],
    ...Object.entries(variables).flatMap((pair) => ["--setenv", ...pair]),
    ...["--", "/bin/sh", "-c", START, "start", task.script, probePath(task)],
  ];
  // Bubblewrap's own environment can be read from inside.
  const env = { PATH: process.env.PATH };
  const child = spawn("bwrap", args, {
    env,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
    signal: task.signal,
    killSignal: "SIGKILL",
  });

  let limit: Ran["ending"] | undefined;
  let timer: NodeJS.Timeout | undefined;
  let bytes = 0;
  const stop = (why: Ran["ending"]) => {
    limit ??= why;
    child.kill("SIGKILL");
  };
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > OUTPUT_BYTES) stop("flooded");
      else chunks.push(chunk);
    });
    return chunks;
  });
  child.stdio[3]?.once("data", () => {
    timer = setTimeout(stop, task.timeoutMs, "timed-out");
  });
  pipeline(Readable.from(tarOf(task.files)), child.stdin).catch(() => {});

  try {
    const [code] = await once(child, "close").catch((error) => {
      throw task.signal?.aborted ? task.signal.reason : unusable(messageOf(error));
    });
    const ran = { ending: limit ?? code ?? -1, stdout: `${Buffer.concat(stdout)}`, stderr: `${Buffer.concat(stderr)}` };
    if (!timer) throw unusable(ran.stderr);
    return ran;
  } finally {
    clearTimeout(timer);
  }
}

/** Refuses unless a script really runs in a sandbox here. */
export async function requireSandbox(root: string): Promise<void> {
  const ran = await runSandboxed({
    root,
    dependencies: [],
    hidden: [],
    files: new Map(),
    script: "true",
    timeoutMs: 60_000,
  });
  if (ran.ending !== 0) throw unusable(ran.stderr);
}
