// The typed client's calls. Each has a session of its own, so that it holds no worker and no server once it is done.
import { Writable } from "node:stream";
import { addOwnCredentials } from "../../activities/checks/secrets/environment.ts";
import type { Explanation } from "../../gate/ask/explanation.ts";
import type { Choice } from "../../gate/decisions/answer.ts";
import { GateError } from "../../gate/errors.ts";
import type { PlanReport } from "../../gate/plan/report.ts";
import type { Report } from "../../gate/review/report.ts";
import type { Stats } from "../../gate/stats/stats.ts";
import type { Gate } from "../../report/terminal/gates.ts";
import { parseFlags } from "../program.ts";
import { openSession, type Session } from "../session.ts";
import type { AskOptions, ClientOptions, Started } from "../types.ts";
import { decide, type GivenAnswer } from "./decide.ts";
import { gatePlan } from "./plan.ts";
import type { PlanOptions } from "./plan-iteration.ts";
import { preview } from "./review.ts";
import { type ReviewFlags, reviewWithRecords } from "./review-flags.ts";
import type { StatsFlags } from "./stats.ts";
import { status } from "./status.ts";

function progressStream(onProgress: ClientOptions["onProgress"]): NodeJS.WriteStream {
  const stream = new Writable({
    write(text, _, done) {
      onProgress?.(String(text));
      done();
    },
  });
  // With no `isTTY`, progress comes as plain lines.
  return stream as NodeJS.WriteStream;
}

function start<T>(options: ClientOptions, work: (session: Session) => Promise<T>): Started<T> {
  const { cwd = ".", env = process.env, onProgress } = options;
  let onWorkflow: (id: string | null) => void = () => {};
  const workflowId = new Promise<string | null>((resolve) => {
    onWorkflow = resolve;
  });
  let session: Session | undefined;

  async function run(): Promise<T> {
    try {
      addOwnCredentials(env);
      session = openSession({ cwd, env, stderr: progressStream(onProgress), runsAs: "library", onWorkflow });
      return await work(session);
    } catch (error) {
      session?.signal.throwIfAborted();
      throw error;
    } finally {
      onWorkflow(null);
      await session?.close();
    }
  }

  return {
    report: run(),
    workflowId,
    stop() {
      session?.close().catch(() => {});
    },
  };
}

async function dryRun(session: Session, flags: ReviewFlags): Promise<unknown> {
  if (!flags.publish) return preview(session, flags);
  const { previewPublishing } = await import("./pull-request.ts");
  return previewPublishing(session, flags.publish, flags);
}

export const calls = {
  startReview: (client: ClientOptions, { paths = [], ...options }: { paths?: string[] }) =>
    start(client, async (session): Promise<Report> => {
      const flags = { ...parseFlags<ReviewFlags>("review", options), paths };
      if (flags.dryRun) return (await dryRun(session, flags)) as Report;
      const { report, publishFailure } = await reviewWithRecords(session, flags);
      if (!publishFailure) return report;
      return { ...report, notices: [...report.notices, publishFailure] };
    }),

  startPlan: (client: ClientOptions, options: object): Started<PlanReport> =>
    start(client, async (session) => gatePlan(session, parseFlags<PlanOptions>("plan", options))),

  ask: (client: ClientOptions, { finding, question, ...options }: AskOptions): Promise<Explanation> =>
    start(client, async (session) => {
      if (typeof finding !== "string" || typeof question !== "string") {
        throw new GateError("Give a finding's id, such as CR-003, and a question.");
      }
      const flags = parseFlags<object>("ask", options, [finding, question]);
      const { ask } = await import("./ask.ts");
      return ask(session, { ...flags, finding, question });
    }).report,

  status: (client: ClientOptions): Promise<Gate[]> => start(client, (session) => status(session)).report,

  stats: (client: ClientOptions, options: object): Promise<Stats> =>
    start(client, async (session) => {
      const flags = parseFlags<StatsFlags>("stats", options);
      const { stats } = await import("./stats.ts");
      return stats(session, flags);
    }).report,

  async decide(client: ClientOptions, id: string, choice: Choice, answer: GivenAnswer): Promise<void> {
    await start(client, (session) => decide(session, id, choice, answer)).report;
  },
};
