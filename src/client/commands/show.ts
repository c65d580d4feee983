import { pullRequestOf } from "../../activities/git/ci.ts";
import { commitNamed } from "../../activities/git/repository.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { withDecision } from "../../gate/answer.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import { planReportOf } from "../../gate/plan-report.ts";
import { isOpen } from "../../gate/plan-rules.ts";
import { NO_USAGE } from "../../gate/usage.ts";
import { renderReport } from "../../report/formats.ts";
import type { OutputFlags } from "../options.ts";
import { print } from "../output.ts";
import type { Session } from "../session.ts";

/** An open question may have been answered while no worker ran. */
async function catchUp(session: Session, id: string): Promise<string[]> {
  try {
    await session.temporal();
    await (await import("../waits.ts")).lookAt(session, id);
    return [];
  } catch (error) {
    return [`Later answers could not be looked up: ${messageOf(error)}`];
  }
}

async function scheduledAudit(session: Session, id: string) {
  await session.temporal();
  const found = await (await import("../audit/schedules.ts")).fetchAudit(session, id);
  if (found === "running") throw new GateError(`${id} is still running. Try again when it has ended.`);
  if (found && "failure" in found) throw new GateError(`${id} failed: ${found.failure}`);
  return found;
}

/** It exits 0 whatever the report says: showing one is no verdict. */
export async function run(session: Session, flags: OutputFlags, id?: string): Promise<number> {
  const repository = await session.repository();
  const ledger = ledgerOf(session.home, repository.identity);
  const number = pullRequestOf(session.env)?.number;
  const track = number ? `#${number}` : (repository.branch ?? (await commitNamed(repository, "HEAD")).id);
  const report = id
    ? await ledger.latest("review", { id })
    : ((await ledger.latest("review", { track })) ?? (await ledger.latest("review", { track: `${track} (narrowed)` })));
  if (report) {
    const question = () => ledger.latest("question", { id: report.id });
    const notices = (await question())?.state === "open" ? await catchUp(session, report.id) : [];
    const { decision = null, dismissed = [] } = (await question()) ?? {};
    const since = dismissed.filter(({ finding }) => report.findings.some((each) => each.id === finding));
    notices.push(
      ...since.map(
        ({ finding, by, reason }) =>
          `${finding} has since been dismissed by ${by} (${reason}). Review again for the new verdict.`,
      ),
    );
    const decided = withDecision({ ...report, notices: [...report.notices, ...notices] }, decision);
    await print(session, flags, (terminal) => renderReport(decided, flags.format, terminal));
    return 0;
  }

  const audit =
    (await ledger.latest("audit", id ? { id } : { track })) ??
    (id?.startsWith("nightly-") ? await scheduledAudit(session, id) : null);
  if (audit) {
    const [{ auditReportOf }, { renderAudit }] = await Promise.all([
      import("../../gate/audit-report.ts"),
      import("../../report/audit/formats.ts"),
    ]);
    await print(session, flags, (terminal) => renderAudit(auditReportOf(audit), flags.format, terminal));
    return 0;
  }

  const filed = await ledger.latest("plan", id ? { id } : { track });
  const notices = (filed ? isOpen(filed) : id?.startsWith("plan-"))
    ? await catchUp(session, filed?.id ?? id ?? "")
    : [];
  const loop = await ledger.latest("plan", id ? { id } : { track });
  if (!loop)
    throw new GateError(
      `This repository's ledger has no report ${id ? `with the id ${id}` : `on ${track}`}. Run a review first.`,
    );
  const { renderPlan } = await import("../../report/plan/formats.ts");
  await print(session, flags, (terminal) =>
    renderPlan(planReportOf(loop, { notices, url: null, usage: NO_USAGE }), flags.format, terminal),
  );
  return 0;
}
