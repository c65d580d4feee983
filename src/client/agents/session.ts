import { Writable } from "node:stream";
import { openSession, type Session, type SessionOptions } from "../session.ts";

/** A command's own progress can hold a link with which to decide, so none of it goes where an agent could read it. */
const nowhere = () => new Writable({ write: (_text, _encoding, done) => done() }) as NodeJS.WriteStream;

/** A session for work that a coding agent has started. */
export const openAgentSession = (options: Pick<SessionOptions, "cwd" | "env" | "runsAs">): Session =>
  openSession({
    ...options,
    stderr: nowhere(),
    skipsPersonalRules: true,
  });
