import { once } from "node:events";
import { createServer } from "node:net";

// A port that the system chose could go to an outgoing connection before the test's server takes it. These are below
// the system's range, and below the embedded server's too. They start above 10080, to which `fetch` refuses to connect.
const FIRST_PORT = 10_200;
const BLOCK_SIZE = 200;
const BLOCK_COUNT = 49;

/** A port stays free until its server starts, so each of Vitest's workers has a block of ports to itself. */
const blockStart = FIRST_PORT + (Number(process.env.VITEST_POOL_ID ?? 0) % BLOCK_COUNT) * BLOCK_SIZE;

/** It starts at random, so that two runs at once seldom meet. */
let offset = Math.floor(Math.random() * BLOCK_SIZE);

async function isFree(port) {
  const server = createServer();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch {
    return false;
  }
  await once(server.close(), "close");
  return true;
}

/** A loopback port that was free a moment ago. */
export async function freePort() {
  const port = blockStart + (offset++ % BLOCK_SIZE);
  return (await isFree(port)) ? port : freePort();
}

export const freePorts = (count) => Promise.all(Array.from({ length: count }, freePort));
