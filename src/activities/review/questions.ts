import type { Question, Subject } from "../../gate/decisions/question.ts";
import type { VerdictBasis } from "../../gate/decisions/verdict-basis.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import type { Report } from "../../gate/review/report.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { OpenQuestion, Recorded } from "../../gate/review/run/recorded.ts";
import type { Workspace } from "../workspace.ts";
import { withDetails } from "./assemble.ts";

/** A report that a person is to be asked about, with the settings that gave it its verdict. */
export interface Asked {
  report: Report;
  subject: Subject;
  settings: Pick<VerdictBasis, "policy" | "failOn">;
  /** Set when a fleet has just started the question's workflow. The caller then only has to file it. */
  startedRunId?: string;
}

/** The workflows that wait for answers to a review. Whatever is seen of one is filed in the ledger. */
export interface Questions {
  /** Files the answers that have been given on these tracks. */
  catchUp(repository: string, tracks: readonly string[], openIds: readonly string[]): Promise<void>;
  /** Closes a question. An answer that got there first stands. */
  withdraw(repository: string, id: string): Promise<Question | null>;
  /** Opens the report's question, unless it is open. Null if it has been answered. */
  ask(change: PinnedChange, asked: Asked): Promise<OpenQuestion | null>;
}

/** Opening them starts Temporal, so that is done only when there is something to ask or look up. */
export type OpenQuestions = () => Promise<Questions>;

export const questionsUnreachable = (error: unknown): string =>
  `Decisions could not be asked for or looked up: ${messageOf(error)}`;

/** The last step: withdraws the questions that a report replaces, and leaves its own open if it needs one. */
export async function ask(
  { views }: Workspace,
  openQuestions: OpenQuestions,
  change: PinnedChange,
  recorded: Recorded,
  startedRunId?: string,
): Promise<OpenQuestion | null> {
  try {
    const view = await views(change.request.job);
    const questions = await openQuestions();
    for (const id of recorded.outdatedQuestions) await questions.withdraw(change.repository, id);
    if (!recorded.question) return null;
    return await questions.ask(change, {
      report: await withDetails(view, change, recorded.portable),
      subject: recorded.question,
      settings: view.rules.config,
      startedRunId,
    });
  } catch (error) {
    const message = questionsUnreachable(error);
    throw error instanceof GateError ? new GateError(message) : new Error(message);
  }
}
