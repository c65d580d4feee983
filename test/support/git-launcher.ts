// Node starts a program by forking, which takes longer the larger the process is. In a Vitest worker the fork costs more
// than the git command that follows it, and a test run starts thousands. So small shells start git for this process.
import childProcess, { type ChildProcess } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { shellQuoted } from "./shell.ts";

const nodeSpawn = childProcess.spawn;

const STREAMS = ["in", "out", "err"] as const;

/** It runs one command at a time, whose three streams are files in its folder. It ends when this process does. */
interface Shell {
  process: ChildProcess;
  file(stream: (typeof STREAMS)[number]): string;
}

const idleShells: Shell[] = [];

function startShell(): Shell {
  const folder = mkdtempSync(join(tmpdir(), "shell-"));
  return {
    process: nodeSpawn("/bin/sh", { env: {}, stdio: ["pipe", "pipe", "inherit"] }),
    file: (stream) => join(folder, stream),
  };
}

async function runGit(args: string[], { cwd, env }, input: Buffer | null) {
  const shell = idleShells.pop() ?? startShell();
  const variables = Object.entries(env).map(([name, value]) => `${name}=${shellQuoted(value)}`);
  const command = [...variables, "git", ...args.map(shellQuoted)].join(" ");
  const [inFile, outFile, errFile] = STREAMS.map((stream) => shellQuoted(shell.file(stream)));
  writeFileSync(shell.file("in"), input ?? "");
  shell.process.stdin.write(`{ cd ${shellQuoted(cwd)} && ${command}; } <${inFile} >${outFile} 2>${errFile}; echo $?\n`);
  const [exitCode] = await once(shell.process.stdout, "data");
  const stdout = readFileSync(shell.file("out"));
  const stderr = readFileSync(shell.file("err"));
  // On ext4, overwriting a file makes the system write it to the disk. A new file can stay in memory.
  for (const stream of STREAMS) unlinkSync(shell.file(stream));
  idleShells.push(shell);
  return { exitCode: Number(exitCode), stdout, stderr };
}

/** As much of a child process as simple-git uses, except that it cannot be killed. */
function spawnGit(args: string[], options) {
  const child = Object.assign(new EventEmitter(), {
    stdin: new PassThrough(),
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  // simple-git writes all the input straight after the spawn.
  queueMicrotask(async () => {
    const { exitCode, stdout, stderr } = await runGit(args, options, child.stdin.read());
    child.stdout.end(stdout);
    child.stderr.end(stderr);
    child.emit("exit", exitCode);
    child.emit("close", exitCode);
  });
  return child;
}

function replaceSpawn(spawn): void {
  childProcess.spawn = spawn;
  syncBuiltinESMExports();
}

export function startGitFromShells(): void {
  replaceSpawn((program, ...rest) => (program === "git" ? spawnGit(...rest) : nodeSpawn(program, ...rest)));
}

/** For a file that tests how the process itself is handled: its streams, its time limit, or its absence. */
export const startGitDirectly = (): void => replaceSpawn(nodeSpawn);
