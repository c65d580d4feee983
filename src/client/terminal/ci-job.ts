import { appendFile } from "node:fs/promises";
import { messageOf } from "../../gate/errors.ts";
import type { Report } from "../../gate/review/report.ts";
import type { Session } from "../session.ts";

/** A step's summary holds 1 MiB, and a character takes up to three bytes. */
const JOB_SUMMARY_CHARS = 300_000;

/**
 * Shows the findings as annotations and a job summary on GitHub Actions. That needs no token, so it works in a fork's
 * job too. The annotations go to standard error, because standard output is for the result.
 */
export async function showOnActions({ env, stderr, progress }: Session, report: Report): Promise<void> {
  if (env.GITHUB_ACTIONS !== "true") return;
  const [{ annotations }, { summaryComment }] = await Promise.all([
    import("../../report/comments/annotations.ts"),
    import("../../report/comments/summary.ts"),
  ]);
  for (const line of annotations(report)) stderr.write(`${line}\n`);
  if (!env.GITHUB_STEP_SUMMARY) return;
  const summary = summaryComment(report, { host: null, explained: [], maxChars: JOB_SUMMARY_CHARS });
  await appendFile(env.GITHUB_STEP_SUMMARY, `${summary}\n`).catch((error) =>
    progress.say(`The job summary could not be written: ${messageOf(error)}`),
  );
}
