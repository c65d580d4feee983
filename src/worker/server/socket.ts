// How commands find the one supervisor of a folder, and what they say to it. A command learns whether the supervisor is
// alive by connecting to its socket, so a crash or a reboot leaves no lock that has to time out.
//
// Commands of different releases share a supervisor, so the names on disk and the fields of the messages must not change.
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Server, type Socket } from "node:net";
import { join } from "node:path";
import type { Ports } from "./ports.ts";
import type { Secrets } from "./secrets.ts";

/** The only message from a command. Its lease lasts as long as the connection. */
export interface LeaseRequest {
  /** A port on which the web UI needs no token, for as long as this lease lasts. */
  servedUi?: number;
}

export interface ServerAccess {
  ports: Ports;
  secrets: Secrets;
  /** The port that any current lease has asked for as its `servedUi`. */
  servedUi?: number;
}

/** The only message from the supervisor. */
export type LeaseReply = ServerAccess | { error: string };

/** It contains the supervisor's socket and nothing else. Release 0.1 gave it this name. */
const SOCKET_FOLDER = "door";
const MAX_SOCKET_PATH_BYTES = 100;

const NOBODY_LISTENS = ["ECONNREFUSED", "ENOTSOCK", "ENOENT"];
const BUSY_OR_STOPPING = ["EAGAIN", "ECONNRESET"];
const FOLDER_NOT_EMPTY = ["ENOTEMPTY", "EEXIST"];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? "";

/** Each message is one line of JSON. */
export function send(socket: Socket, message: LeaseRequest | LeaseReply): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** The other side's message, or undefined if the connection closes first. */
export function receive<T extends LeaseRequest | LeaseReply>(socket: Socket): Promise<T | undefined> {
  return new Promise((resolve) => {
    let text = "";
    socket.setEncoding("utf8");
    socket.on("data", (chunk) => {
      text += chunk;
      if (text.endsWith("\n")) resolve(JSON.parse(text));
    });
    // Every error is followed by "close".
    socket.on("error", () => {});
    socket.on("close", () => resolve(undefined));
  });
}

/** A socket's path has a length limit, so a long one is reached through a short symbolic link. */
function connectTo(socketFolder: string, name: string): Socket {
  const path = join(socketFolder, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return connect(path);
  // TMPDIR is not used, because it can be too long as well.
  const shortcut = mkdtempSync("/tmp/review-gate-");
  try {
    symlinkSync(path, join(shortcut, name));
    // The path is resolved before `connect` returns.
    return connect(join(shortcut, name));
  } finally {
    rmSync(shortcut, { recursive: true });
  }
}

/** A connection to the folder's supervisor, if one is alive. A dead supervisor's socket is removed. */
export async function connectToSupervisor(folder: string): Promise<Socket | undefined> {
  const socketFolder = join(folder, SOCKET_FOLDER);
  if (!existsSync(socketFolder)) return undefined;
  for (const name of readdirSync(socketFolder)) {
    const socket = connectTo(socketFolder, name);
    try {
      await once(socket, "connect");
      return socket;
    } catch (error) {
      // Each supervisor's socket has a name of its own, so this cannot remove a successor's.
      if (NOBODY_LISTENS.includes(codeOf(error))) rmSync(join(socketFolder, name), { force: true });
      else if (!BUSY_OR_STOPPING.includes(codeOf(error))) throw error;
    }
  }
  return undefined;
}

/** Makes `server` the current folder's supervisor and returns its socket's path, or undefined if there already is one. */
export async function listenAsSupervisor(server: Server): Promise<string | undefined> {
  // This names both a new folder and the socket in it.
  const name = mkdtempSync("supervisor-");
  await once(server.listen(join(name, name)), "listening");
  try {
    // A folder can be renamed over another only if that one is empty, so only one supervisor succeeds.
    renameSync(name, SOCKET_FOLDER);
    return join(SOCKET_FOLDER, name);
  } catch (error) {
    rmSync(name, { recursive: true });
    if (FOLDER_NOT_EMPTY.includes(codeOf(error))) return undefined;
    throw error;
  }
}
