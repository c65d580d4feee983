import { once } from "node:events";
import { createServer } from "node:http";
import { GateError, messageOf } from "../../gate/errors.ts";

/** `/healthz` answers 200 while the process is up, and `/readyz` while `isReady` holds; otherwise 503. */
export async function serveHealth(host: string, port: number, isReady: () => Promise<boolean>): Promise<void> {
  const server = createServer(async ({ url }, response) => {
    const status =
      url === "/healthz" ? 200 : url !== "/readyz" ? 404 : (await isReady().catch(() => false)) ? 200 : 503;
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ ok: status === 200 }));
  });
  await once(server.listen(port, host), "listening").catch((error) => {
    throw new GateError(`Cannot serve health checks: ${messageOf(error)}. Give another --health-port.`);
  });
}
