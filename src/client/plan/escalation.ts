import { GateError, messageOf } from "../../gate/errors.ts";
import type { PlanLoop } from "../../gate/plan.ts";
import { type PlanReport, planReportOf } from "../../gate/plan-report.ts";
import { addUsage, NO_USAGE } from "../../gate/usage.ts";
import { askLine } from "../ask.ts";
import { gitIdentity } from "../identity.ts";
import type { Session } from "../session.ts";
import { lookAt, sendAnswer, watch, whereToAnswer } from "../waits.ts";
import { withDraft } from "./loop.ts";

const CHOICES = ["override", "revise", "simplify", "cancel"] as const;

async function after(session: Session, report: PlanReport, loop: PlanLoop | null | undefined): Promise<PlanReport> {
  if (!loop)
    return { ...report, state: "cancelled", notices: [...report.notices, "The loop's workflow was terminated."] };
  const drafted = await withDraft(session, loop);
  return planReportOf(drafted, {
    notices: report.notices,
    url: report.url,
    usage: addUsage(report.usage, drafted.draft?.usage ?? NO_USAGE),
  });
}

export async function awaitDecision(session: Session, report: PlanReport): Promise<PlanReport> {
  const waiting = `The plan has escalated. Waiting for: review-gate decide ${report.id} ${CHOICES.join("|")}`;
  for (const line of [waiting, ...(await whereToAnswer(session, report.id))]) session.progress.say(line);
  const isAnswered = ({ state, iteration }: PlanLoop) => state !== "escalated" || iteration !== report.iteration;
  return after(session, report, await watch(session, report.id, isAnswered));
}

/** Null when the person at the terminal leaves it to someone else. */
export async function askForDecision(session: Session, report: PlanReport): Promise<PlanReport | null> {
  for (;;) {
    const typed = (await askLine(`\n${CHOICES.join(", ")}, or Enter to leave it open: `)).toLowerCase();
    if (typed === "") return null;
    const choice = CHOICES.find((each) => each.startsWith(typed));
    const reason = choice === "override" ? await askLine("Why? ") : "";
    if (!choice || (choice === "override" && reason === "")) continue;
    await sendAnswer(session, report.id, choice, { reason, by: await gitIdentity(session), channel: "terminal" }).catch(
      (error) => {
        if (!(error instanceof GateError)) throw error;
        session.progress.say(messageOf(error));
      },
    );
    return after(session, report, (await lookAt<PlanLoop>(session, report.id))?.state);
  }
}
