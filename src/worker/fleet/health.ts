import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { GateError, messageOf } from "../../gate/errors.ts";

const PATIENCE_MS = 2000;

/** `/healthz` answers 200 while the process is up, and `/readyz` while `isReady` holds; otherwise 503. */
export async function serveHealth(host: string, port: number, isReady: () => Promise<boolean>): Promise<void> {
  const server = createServer(async ({ url }, response) => {
    // Temporal's client retries for a long time while the server is away.
    const ready = () => Promise.race([isReady().catch(() => false), sleep(PATIENCE_MS, false)]);
    const status = url === "/healthz" ? 200 : url !== "/readyz" ? 404 : (await ready()) ? 200 : 503;
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ ok: status === 200 }));
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new GateError(`Cannot serve health checks: ${messageOf(error)}. Give another --health-port.`);
  });
}
