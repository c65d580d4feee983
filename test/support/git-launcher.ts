// Has the product's git commands started by shells, which is much cheaper than a fork of the test's large process.
import childProcess from "node:child_process";
import { EventEmitter } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import { PassThrough } from "node:stream";
import { runInShell } from "./shell.mjs";

const nodeSpawn = childProcess.spawn;

/** As much of a child process as simple-git uses, except that it cannot be killed. */
function spawnGit(args: string[], { cwd, env }) {
  const child = Object.assign(new EventEmitter(), {
    stdin: new PassThrough(),
    stdout: new PassThrough(),
    stderr: new PassThrough(),
  });
  // simple-git writes all the input straight after the spawn.
  queueMicrotask(async () => {
    const { exitCode, stdout, stderr } = await runInShell(["git", ...args], { cwd, env, input: child.stdin.read() });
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
