import type { PlanLoop } from "../../gate/plan.ts";
import type { Question } from "../../gate/question.ts";
import { digest } from "../digest.ts";
import { ledgerOf } from "./ledger.ts";

// A waiting workflow's worker files its state, and so does every command that sees it, each in its own ledger.
// Filing the same state twice adds nothing.

export async function archivePlan(home: string, loop: PlanLoop): Promise<void> {
  const ledger = ledgerOf(home, loop.repository);
  const last = await ledger.latest("plan", { id: loop.id });
  if (last && last.version >= loop.version) return;
  // An override is found again by its text, whatever later loops do.
  await ledger.add(
    "plan",
    { id: loop.id, track: loop.branch, key: loop.state === "overridden" ? loop.latest.text : undefined },
    loop,
  );
}

export async function archiveQuestion(home: string, question: Question): Promise<void> {
  const ledger = ledgerOf(home, question.repository);
  const last = await ledger.latest("question", { id: question.id });
  const gist = ({ state, decision, dismissed }: Question) =>
    digest([state, decision?.at, dismissed.map(({ at }) => at)]);
  if (last?.decision || (last && gist(last) === gist(question))) return;
  await ledger.add("question", { id: question.id, track: question.track }, question);
}
