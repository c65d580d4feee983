import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { GateError, messageOf } from "../../gate/errors.ts";
import { oneLine } from "../../gate/text.ts";
import { type Payload, parsePayload, type Reply } from "../agents/claude/protocol.ts";
import { openAgentSession } from "../agents/session.ts";
import type { Session } from "../session.ts";
import { HOOK_ERROR } from "../terminal/exit.ts";
import { print } from "../terminal/output.ts";

async function replyTo(session: Session, payload: Payload): Promise<Reply> {
  switch (payload.hook_event_name) {
    case "UserPromptSubmit": {
      const { onPrompt } = await import("../agents/claude/prompt.ts");
      // Stop then reviews the change in any case, and reports what is wrong.
      return onPrompt(session, payload).catch(() => ({}));
    }
    case "Stop": {
      const { onStop } = await import("../agents/claude/stop.ts");
      return onStop(session, payload);
    }
    case "PreToolUse":
    case "PermissionRequest": {
      if (payload.tool_name !== "ExitPlanMode") return {};
      const { onPlan } = await import("../agents/claude/plan.ts");
      return onPlan(session, payload);
    }
    default:
      throw new GateError(
        `The hook does not handle ${payload.hook_event_name}. Register it for UserPromptSubmit, Stop and PreToolUse only.`,
      );
  }
}

async function handleInput({ cwd, env, onClose }: Session): Promise<Reply> {
  if (process.stdin.isTTY) {
    throw new GateError("The hook reads an event on standard input. Set it up with `review-gate init --agent claude`.");
  }
  const payload = parsePayload(await text(process.stdin));
  // The agent may have moved to another work tree since its session began.
  const session = openAgentSession({ cwd: resolve(cwd, payload.cwd ?? "."), env });
  onClose(() => session.close());
  return replyTo(session, payload);
}

/** It exits 0 whatever happens, since that is the one code with which every Claude Code shows the person a message. */
export async function run(session: Session): Promise<number> {
  process.exitCode = HOOK_ERROR;
  const reply = await handleInput(session).catch((error): Reply => {
    const systemMessage = `review-gate: nothing was reviewed, so this work has not passed. ${oneLine(messageOf(error))}`;
    session.progress.say(systemMessage);
    return { systemMessage };
  });
  if (Object.keys(reply).length > 0) await print(session, {}, () => `${JSON.stringify(reply)}\n`);
  return 0;
}
