// What `decide` answers when it is given no id.
import { currentReviews } from "../../activities/review/earlier-reviews.ts";
import { takesDismissalsDirectly } from "../../activities/review/file-dismissals.ts";
import { type Ledger, ledgerOf } from "../../activities/state/ledger.ts";
import { auditReportOf } from "../../gate/audit/report.ts";
import { type Choice, PLAN_CHOICES, REVIEW_CHOICES, readAnswer } from "../../gate/decisions/answer.ts";
import { needsAnswer } from "../../gate/decisions/dismissal-effect.ts";
import { GateError } from "../../gate/errors.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import { count, oneLine } from "../../gate/text.ts";
import { openOnBranch } from "../../worker/waiting/gates.ts";
import { isPlan, type Waiting } from "../../worker/waiting/state.ts";
import type { Session } from "../session.ts";

interface Candidate {
  id: string;
  /** Absent for a review that has no open question. */
  runId?: string;
  about: string;
}

function accepts(waiting: Waiting, choice: Choice): boolean {
  if (isPlan(waiting)) return choice in PLAN_CHOICES;
  return choice === "dismiss" || (choice in REVIEW_CHOICES && needsAnswer(waiting));
}

const reviewCandidate = ({ id, scope }: Report): Candidate => ({ id, about: `the review of ${scope}` });

const listed = (candidates: readonly Candidate[]): string =>
  candidates.map(({ id, about }) => `\n  ${id}  ${oneLine(about)}`).join("");

/**
 * Audits and narrowed reviews number their findings by themselves. So the report that a person has just read may have
 * another finding under the same id than the one that would take the answer.
 */
async function refuseIfAmbiguous(ledger: Ledger, chosen: Candidate, last: Report | null, finding: string) {
  const ids = readAnswer("dismiss", [{ finding }]).answer.findings;
  const hasFinding = ({ findings }: Report) => findings.some((each) => isOpen(each) && ids.includes(each.id));
  const rivals: Candidate[] = [];
  if (last && last.id !== chosen.id && hasFinding(last)) rivals.push(reviewCandidate(last));
  const audit = await ledger.latest("audit", {});
  const isAuditNewer = audit !== null && audit.createdAt > (last?.createdAt ?? "");
  if (isAuditNewer && hasFinding(auditReportOf(audit))) rivals.push({ id: audit.id, about: "the last audit" });
  if (rivals.length === 0) return;
  const remedy = "Put the id of the one that you mean before dismiss";
  throw new GateError(`Several reports may be meant by ${ids.join(", ")}. ${remedy}:${listed([chosen, ...rivals])}`);
}

/** The branch's one open question that takes this answer. For `dismiss`, failing that, its last review if that passed. */
export async function branchQuestion(session: Session, choice: Choice, finding?: string): Promise<Candidate> {
  const { identity, branch } = await session.repository();
  const ledger = ledgerOf(session.home, identity);
  const { track, tracks, reviews } = await currentReviews(session);
  // A dismissal follows a branch that is renamed, and an override does not.
  const names = { tracks: choice === "dismiss" ? tracks : [track], planBranch: branch ?? "HEAD" };
  const open = await openOnBranch(await session.temporal(), identity, names);

  const all: Candidate[] = [];
  const fitting: Candidate[] = [];
  for (const { state, runId } of open) {
    const report = isPlan(state) ? null : await ledger.latest("review", { id: state.id });
    const about = isPlan(state) ? `the plan ${state.plan}` : `the review of ${report?.scope ?? track}`;
    const candidate = { id: state.id, runId, about };
    all.push(candidate);
    if (accepts(state, choice)) fitting.push(candidate);
  }
  if (fitting.length > 1) {
    const several = `${track} has ${count(fitting.length, "open question")}`;
    throw new GateError(`${several}. Put the id of the one that you mean before ${choice}:${listed(fitting)}`);
  }

  const last = choice === "dismiss" && reviews[0] ? await ledger.review(reviews[0]) : null;
  const passed = last && (await takesDismissalsDirectly(ledger, last)) ? reviewCandidate(last) : undefined;
  const chosen = fitting[0] ?? passed;
  if (chosen) {
    if (finding) await refuseIfAmbiguous(ledger, chosen, last, finding);
    return chosen;
  }
  if (all.length > 0) throw new GateError(`No open question of ${track} takes ${choice}. It has:${listed(all)}`);
  const remedy = choice === "dismiss" ? "For an audit's finding, put the audit's id before dismiss. " : "";
  throw new GateError(`${track} has no open question. ${remedy}\`review-gate status\` lists those of other branches.`);
}
