import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { GateError, messageOf } from "../../gate/errors.ts";

export const LOOPBACK = "127.0.0.1";

export interface Ports {
  grpc: number;
  ui: number;
}

// Below the range that systems give to outgoing connections, so a port is still free when the server comes back.
const randomPort = () => 20_000 + Math.floor(Math.random() * 12_000);

export const isPort = (port: number): boolean => Number.isInteger(port) && port > 0 && port < 65_536;

const listen = (server: Server, port: number) => once(server.listen(port, LOOPBACK), "listening");

async function isFree(port: number): Promise<boolean> {
  const server = createServer((socket) => socket.destroy());
  try {
    await listen(server, port);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return false;
    throw error;
  }
  await once(server.close(), "close");
  return true;
}

/** The preferred port, which a server that was just killed may keep for a moment, else any free one. */
export async function freePort(preferred?: number): Promise<number> {
  for (let waits = 0; preferred && waits < 100; waits++, await sleep(10)) if (await isFree(preferred)) return preferred;
  const port = randomPort();
  return (await isFree(port)) ? port : freePort();
}

/** Makes `port` answer as `target` does, until the returned function is called. */
export async function forward(port: number, target: number): Promise<() => void> {
  if (port === target) return () => {};
  if (!isPort(port)) throw new GateError(`${port} is not a port. Choose a number from 1 to 65535.`);
  const open = new Set<Socket>();
  const relay = (from: Socket, to: Socket) => {
    open.add(from);
    from.on("error", () => to.destroy()).on("close", () => open.delete(from));
    from.pipe(to);
  };
  const options = { noDelay: true, allowHalfOpen: true };
  const server = createServer(options, (client) => {
    const upstream = connect({ ...options, host: LOOPBACK, port: target });
    relay(client, upstream);
    relay(upstream, client);
  });
  try {
    await listen(server, port);
  } catch (error) {
    throw new GateError(`Cannot use port ${port} (${messageOf(error)}). Stop what is using it, or choose another.`);
  }
  return () => {
    server.close();
    for (const socket of open) socket.destroy();
  };
}
