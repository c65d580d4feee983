// Runs the MCP server's calls. Each has a session of its own, so that the idle server holds no worker and no cache.
import type { CallToolResult, ServerContext } from "@modelcontextprotocol/server";
import { messageOf } from "../../../gate/errors.ts";
import { forAgent } from "../../../report/agents/text.ts";
import type { Session } from "../../session.ts";
import { openAgentSession } from "../session.ts";
import { progressNotifications } from "./progress.ts";

export interface Calls {
  run(context: ServerContext, work: (session: Session) => Promise<Record<string, unknown>>): Promise<CallToolResult>;
  /** Stops the calls that are running, and waits until they have let go of everything. */
  stopAll(): Promise<void>;
}

/** The text repeats the structured result, for a client that reads only text. */
const resultOf = (content: Record<string, unknown>): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(content) }],
  structuredContent: content,
});

const failureOf = (error: unknown): CallToolResult => ({
  content: [{ type: "text", text: `There is no verdict, so nothing has passed. ${forAgent(messageOf(error), 1000)}` }],
  isError: true,
});

export function openCalls({ cwd, env }: Pick<Session, "cwd" | "env">): Calls {
  const running = new Set<Session>();
  return {
    async run(context, work) {
      const { signal } = context.mcpReq;
      signal.throwIfAborted();
      const session = openAgentSession({ cwd, env, runsAs: "server" });
      session.progress = progressNotifications(context);
      const stop = () => session.close().catch(() => {});
      signal.addEventListener("abort", stop);
      running.add(session);
      try {
        return resultOf(await work(session));
      } catch (error) {
        return failureOf(error);
      } finally {
        await stop();
        running.delete(session);
      }
    },

    async stopAll() {
      await Promise.allSettled([...running].map((session) => session.close()));
    },
  };
}
