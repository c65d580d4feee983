import { finished } from "node:stream/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { oneLine } from "../../gate/text.ts";
import { openCalls } from "../agents/mcp/calls.ts";
import { createServer } from "../agents/mcp/server.ts";
import type { Session } from "../session.ts";
import { stayUntilStopped } from "../terminal/exit.ts";

/** Serves until the client closes standard input. */
export async function run(session: Session): Promise<number> {
  const calls = openCalls(session);
  stayUntilStopped();
  session.onClose(calls.stopAll);
  if (process.stdin.isTTY) session.progress.say("Waiting for an MCP client on standard input. Ctrl-C stops it.");
  serveStdio(() => createServer(calls), {
    onerror: (error) => session.progress.say(`review-gate: ${oneLine(error.message)}`),
  });
  await finished(process.stdin, { writable: false });
  return 0;
}
