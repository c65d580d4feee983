// A detached process that runs one server, in its current folder, for as long as any command holds it.
// It ends when the server does; the commands that remain then start another keeper.
import { rmSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { explain, type Greeting, type Hello, receive, send, takeDoor } from "./door.ts";
import { startServer, stopServer } from "./temporal.ts";

// Lets the server finish its bookkeeping, and lets the next command of a script find it warm.
const LINGER_MS = 250;

// The first argument is the folder, for whoever reads a list of processes.
const [, , , temporal = ""] = process.argv;
const holds = new Map<Socket, Hello | undefined>();
let door: string | undefined;
let idle: NodeJS.Timeout | undefined;
let stopping = false;

async function admit(socket: Socket) {
  clearTimeout(idle);
  holds.set(socket, undefined);
  socket.on("close", () => {
    holds.delete(socket);
    if (holds.size === 0) idle = setTimeout(stop, LINGER_MS);
  });
  const hello = await receive<Hello>(socket);
  if (!hello) return;
  holds.set(socket, hello);
  const greeting = await started;
  const servedUi = [...holds.values()].find((other) => other?.servedUi)?.servedUi;
  if (!stopping) send(socket, { ...greeting, servedUi });
}

async function vacate() {
  await stopServer();
  if (door) rmSync(door, { force: true });
}

function stop() {
  stopping = true;
  void vacate().finally(() => process.exit());
}

async function start(): Promise<Greeting> {
  try {
    door = await takeDoor(createServer(admit));
    if (!door) process.exit();
    const { ports, exited } = await startServer(temporal);
    void exited.then(stop);
    return { ports };
  } catch (error) {
    // A failure is told to those who wait for it. Later commands try afresh.
    await vacate();
    return { error: explain(error, process.cwd()).message };
  }
}

process.umask(0o077);
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
const started = start();
void admit(new Socket({ fd: 3 }));
