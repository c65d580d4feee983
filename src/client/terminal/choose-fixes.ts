import type { Fix, ReadyFix } from "../../activities/fix/fixes.ts";
import { GateError } from "../../gate/errors.ts";
import type { Report } from "../../gate/review/report.ts";
import { fixProposal } from "../../report/terminal/fixes.ts";
import type { Session } from "../session.ts";
import { askLine, canAsk } from "./ask.ts";
import { terminalOf } from "./progress.ts";

interface Selection {
  all: boolean;
  ids: string[];
  except: string[];
}

/** Throws if the flags name a finding that does not exist, or ask to fix one that has no autofix. */
function checkNamedFindings(report: Report, fixes: readonly Fix[], { ids, except }: Selection): void {
  const fixable = fixes.map(({ finding }) => finding.id);
  for (const id of [...ids, ...except]) {
    const finding = report.findings.find((each) => each.id === id);
    if (!finding) {
      const remedy = fixable.length > 0 ? `Choose from ${fixable.join(", ")}.` : "It has no autofixes.";
      throw new GateError(`${report.id} has no finding ${id}. ${remedy}`);
    }
    if (ids.includes(id) && !fixable.includes(id)) {
      const problem = finding.claims.find(({ autofix }) => autofix?.problem)?.autofix?.problem;
      const detail = problem ? `: ${problem}` : "";
      throw new GateError(`${id} has no valid autofix${detail}. Fix it by hand.`);
    }
  }
}

function requireReady(fix: Fix): ReadyFix {
  if ("file" in fix) return fix;
  const { id, file } = fix.finding;
  throw new GateError(
    `Cannot apply ${id} to ${file}: ${fix.problem}. Nothing was changed. Review again, or leave ${id} out.`,
  );
}

/** The fixes that the flags approve, or null if the flags leave the choice to the user. */
export function approvedByFlags(report: Report, fixes: readonly Fix[], selection: Selection): ReadyFix[] | null {
  const { all, ids, except } = selection;
  const wantsNamed = ids.length > 0;
  const wantsAll = all || except.length > 0;
  if (wantsNamed && wantsAll) throw new GateError("Name the findings to fix, or pass --all or --except, but not both.");
  if (!wantsNamed && !wantsAll) return null;
  checkNamedFindings(report, fixes, selection);
  const isWanted = ({ finding }: Fix) => (wantsNamed ? ids.includes(finding.id) : !except.includes(finding.id));
  return fixes.filter(isWanted).map(requireReady);
}

/** Shows each edit and asks. Only a yes approves one. */
export async function askForApproval(session: Session, fixes: readonly ReadyFix[]): Promise<ReadyFix[]> {
  if (fixes.length > 0 && !canAsk(session)) {
    const ids = fixes.map(({ finding }) => finding.id).join(" ");
    throw new GateError(`There is no terminal to ask for approval in. Pass --all, --except or some of these: ${ids}.`);
  }
  const approved: ReadyFix[] = [];
  for (const fix of fixes) {
    session.stderr.write(fixProposal(fix.finding, terminalOf(session.stderr, session.env)));
    const typed = await askLine("Apply it? [y/N] ");
    if (/^y(es)?$/i.test(typed)) approved.push(fix);
    session.stderr.write("\n");
  }
  return approved;
}
