// An audit, or a review that passes, has no question to answer. Its dismissals go straight into the ledger.
import { auditReportOf } from "../../gate/audit/report.ts";
import { type AnswerPayload, needsOpenFinding, readAnswer } from "../../gate/decisions/answer.ts";
import { dismissible } from "../../gate/decisions/dismissal.ts";
import type { Question } from "../../gate/decisions/question.ts";
import { GateError } from "../../gate/errors.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import { auditAnswersTrack } from "../ids.ts";
import { type Ledger, ledgerOf } from "../state/ledger.ts";
import { decisionOn, questionNamed } from "./decisions.ts";

export async function takesDismissalsDirectly(ledger: Ledger, { id, outcome }: Report): Promise<boolean> {
  if (outcome === "passed") return true;
  const decision = await decisionOn(ledger, id);
  return decision?.choice === "override";
}

async function reportWithoutQuestion(ledger: Ledger, id: string): Promise<{ report: Report; track: string } | null> {
  const audit = await ledger.latest("audit", { id });
  if (audit) return { report: auditReportOf(audit), track: auditAnswersTrack(audit.track) };
  const report = await ledger.latest("review", { id });
  if (!report || !(await takesDismissalsDirectly(ledger, report))) return null;
  return { report, track: report.basis.track };
}

/** Null if the ledger has no such report, or if a question has to take the answer. */
export async function fileDismissals(
  home: string,
  repository: string,
  id: string,
  payload: AnswerPayload,
): Promise<Question | null> {
  const ledger = ledgerOf(home, repository);
  const found = await reportWithoutQuestion(ledger, id);
  if (!found) return null;
  const { report, track } = found;
  const ignored = (why: string) => new GateError(`dismiss was ignored for ${id}: ${why}. Nothing was dismissed.`);
  const { answer, problem } = readAnswer("dismiss", [payload]);
  if (problem) throw ignored(problem);
  if (answer.findings.length === 0) throw ignored(needsOpenFinding("dismiss"));

  const { by, reason, channel } = answer;
  const at = new Date().toISOString();
  const earlier = (await questionNamed(ledger, id))?.dismissed ?? [];
  const dismissed = answer.findings.map((findingId) => {
    const finding = report.findings.filter(isOpen).find((each) => each.id === findingId);
    const isDismissed = earlier.some(
      (each) => each.finding === findingId && (!finding || each.fingerprints.includes(finding.fingerprint)),
    );
    if (isDismissed) throw ignored(`${findingId} is already dismissed`);
    if (!finding) throw ignored(needsOpenFinding("dismiss", findingId));
    return { ...dismissible(report, finding), by, reason, at, channel };
  });
  const question: Question = {
    id,
    repository,
    track,
    state: "answered",
    decision: null,
    dismissed,
    answers: { accepted: [], ignored: [] },
  };
  await ledger.add("question", { id, track }, question);
  return question;
}
