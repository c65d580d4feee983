import { questionNamed } from "../../../activities/review/decisions.ts";
import { withDecision } from "../../../gate/decisions/answer.ts";
import { dismissalEffect } from "../../../gate/decisions/dismissal-effect.ts";
import type { Question } from "../../../gate/decisions/question.ts";
import type { Report } from "../../../gate/review/report.ts";
import { renderReport } from "../../../report/formats.ts";
import type { Session } from "../../session.ts";
import { lookUpFailedNotice, type Render, type Search } from "./search.ts";

/** A review of the whole branch is preferred to a newer one of only a part. */
async function storedReport({ ledger, wanted, reviews }: Search): Promise<Report | null> {
  if (wanted.id) return ledger.latest("review", wanted);
  const newest = reviews.find(({ narrowed }) => !narrowed) ?? reviews[0];
  return newest ? ledger.review(newest) : null;
}

/** An open question may have been answered while no worker ran. Returns a notice if that cannot be checked. */
async function refreshQuestion(session: Session, id: string): Promise<string[]> {
  try {
    const temporal = await session.temporal();
    const { lookAt } = await import("../../../worker/waiting/state.ts");
    await lookAt(temporal, id);
    return [];
  } catch (error) {
    return [lookUpFailedNotice(error)];
  }
}

function dismissalNotices({ findings }: Report, question: Question): string[] {
  const notices = question.dismissed
    .filter(({ fingerprints }) => findings.some(({ fingerprint }) => fingerprints.includes(fingerprint)))
    .map(({ finding, by, reason }) => `${finding} has since been dismissed by ${by} (${reason}).`);
  return notices.length > 0 ? [...notices, dismissalEffect(question)] : [];
}

/** Finds a review's report, and adds what people have decided about it since. */
export async function findReview(search: Search): Promise<Render | null> {
  const { session, ledger } = search;
  const report = await storedReport(search);
  if (!report) return null;

  const notices = [...report.notices];
  const stored = await questionNamed(ledger, report.id);
  if (stored?.state === "open") notices.push(...(await refreshQuestion(session, report.id)));
  const question = await questionNamed(ledger, report.id);
  if (question) notices.push(...dismissalNotices(report, question));
  const decided = withDecision({ ...report, notices }, question?.decision ?? null);
  return (format, terminal) => renderReport(decided, format, terminal);
}
