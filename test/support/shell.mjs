// Node starts a program by forking, which takes longer the larger the process is. In a Vitest worker the fork costs more
// than the git command that follows it, and a test run starts thousands. So small shells start git for this process.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const STREAMS = ["in", "out", "err"];

/** A text as one word of a shell command. */
export const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each shell runs one program at a time, whose three streams are files in the shell's folder. */
const newShellFolder = () => mkdtempSync(join(tmpdir(), "shell-"));

/** Stores the program's input, and gives the shell line that runs the program and then prints its exit code. */
function prepare(folder, words, { cwd, env, input }) {
  writeFileSync(join(folder, "in"), input ?? "");
  const variables = Object.entries(env)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${shellQuoted(value)}`);
  const command = [...variables, ...words.map(shellQuoted)].join(" ");
  const [inFile, outFile, errFile] = STREAMS.map((stream) => shellQuoted(join(folder, stream)));
  return `{ cd ${shellQuoted(cwd)} && ${command}; } <${inFile} >${outFile} 2>${errFile}; echo $?\n`;
}

function collect(folder, printedCode) {
  const stdout = readFileSync(join(folder, "out"));
  const stderr = readFileSync(join(folder, "err"));
  // On ext4, overwriting a file makes the system write it to the disk. A new file can stay in memory.
  for (const stream of STREAMS) unlinkSync(join(folder, stream));
  return { exitCode: Number.parseInt(printedCode, 10), stdout, stderr };
}

const idleShells = [];

function startShell() {
  const child = spawn("/bin/sh", { env: {}, stdio: ["pipe", "pipe", "inherit"] });
  return { child, folder: newShellFolder() };
}

/** Runs a program, and gives its exit code and output. The options are `cwd`, `env` and `input`. */
export async function runInShell(words, options) {
  const shell = idleShells.pop() ?? startShell();
  shell.child.stdin.write(prepare(shell.folder, words, options));
  const [printedCode] = await once(shell.child.stdout, "data");
  const result = collect(shell.folder, printedCode);
  idleShells.push(shell);
  return result;
}

/** Node cannot wait synchronously on a child's own pipes, but it can on named ones. */
function startBlockingShell() {
  const folder = newShellFolder();
  execFileSync("mkfifo", ["lines", "codes"], { cwd: folder });
  // The shell ends when this process does, and then removes its folder.
  const script = '/bin/sh <lines >codes; rm -r "$1"';
  spawn("/bin/sh", ["-c", script, "sh", folder], { cwd: folder, env: {}, stdio: "ignore" }).unref();
  return {
    folder,
    lines: openSync(join(folder, "lines"), "w"),
    codes: openSync(join(folder, "codes"), "r"),
  };
}

let blockingShell;

/** The same as `runInShell`, for a fixture that does not wait with a promise. */
export function runInShellSync(words, options) {
  blockingShell ??= startBlockingShell();
  const { folder, lines, codes } = blockingShell;
  writeFileSync(lines, prepare(folder, words, options));
  const printedCode = Buffer.alloc(8);
  readSync(codes, printedCode);
  return collect(folder, printedCode);
}
