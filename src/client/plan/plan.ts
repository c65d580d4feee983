import type { PlanReport } from "../../gate/plan-report.ts";
import type { Session } from "../session.ts";
import { iterate, type PlanOptions } from "./iteration.ts";

/**
 * Once an escalation is answered, the gate runs again if the plan on disk is not the text that was decided on: an
 * override passes that text alone.
 */
export async function settled(session: Session, options: PlanOptions, answered: PlanReport): Promise<PlanReport> {
  if (answered.state !== "overridden") return answered;
  const report = await iterate(session, options);
  return report.state === "overridden" ? { ...answered, notices: report.notices } : report;
}

/** The plan gate. With `wait`, an escalation is waited out. */
export async function gatePlan(session: Session, options: PlanOptions & { wait?: boolean }): Promise<PlanReport> {
  const report = await iterate(session, options);
  if (report.state !== "escalated" || !options.wait) return report;
  const { awaitDecision } = await import("./escalation.ts");
  return settled(session, options, await awaitDecision(session, report));
}
