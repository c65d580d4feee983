import type { Ledger } from "../../activities/state/ledger.ts";
import { withDecision } from "../../gate/answer.ts";
import { uniqueBy } from "../../gate/collections.ts";
import { messageOf } from "../../gate/errors.ts";
import { POLICIES } from "../../gate/policies/index.ts";
import type { Question } from "../../gate/question.ts";
import type { Decision, Report } from "../../gate/report.ts";
import { addUsage } from "../../gate/usage.ts";
import type { Session } from "../session.ts";
import type { Prepared } from "./prepare.ts";
import { reviewChange } from "./review.ts";

/** The latest record of each question on the branch. */
export async function questionsOn(ledger: Ledger, track: string): Promise<Question[]> {
  const records: Question[] = [];
  for await (const record of ledger.find("question", { track })) records.push(record);
  return uniqueBy(records, ({ id }) => id);
}

export const decisionOn = async (ledger: Ledger, id: string): Promise<Decision | null> =>
  (await ledger.latest("question", { id }))?.decision ?? null;

const RECENT_PASSES = 20;

/** What the policy makes of the branch's recent passes. */
async function reflectOn({ ledger, track, view }: Prepared): Promise<string[]> {
  const { reflect } = POLICIES[view.rules.config.policy];
  if (!reflect) return [];
  const passes: Report[] = [];
  for await (const report of ledger.find("review", { track })) {
    if (passes.push(withDecision(report, await decisionOn(ledger, report.id))) === RECENT_PASSES) break;
  }
  return reflect(passes);
}

/**
 * A review, with what people have decided about it. One that does not pass leaves a question open. Temporal is not
 * started for a stored pass, and where it cannot be reached the outcome stands as it is.
 */
export async function decidedReview(session: Session, prepared: Prepared): Promise<Report> {
  const { ledger, track, options } = prepared;
  const notices = new Set<string>();
  async function withQuestions<T>(
    work: (questions: typeof import("./questions.ts")) => Promise<T>,
  ): Promise<T | undefined> {
    try {
      await session.temporal();
      return await work(await import("./questions.ts"));
    } catch (error) {
      notices.add(`Decisions could not be asked for or looked up: ${messageOf(error)}`);
      return undefined;
    }
  }
  const openIds = async () =>
    (await questionsOn(ledger, track)).filter(({ state }) => state === "open").map(({ id }) => id);

  const known = await openIds();
  if (known.length > 0 || session.env.TEMPORAL_ADDRESS)
    await withQuestions(({ catchUp }) => catchUp(session, prepared, known));
  let report = await reviewChange(session, prepared);

  for (;;) {
    const { id } = report;
    const unanswered = report.outcome !== "passed" && !(await decisionOn(ledger, id));
    const stale = (await openIds()).filter((each) => each !== id || !unanswered);
    if (stale.length > 0) await withQuestions(({ withdraw }) => withdraw(session, prepared, stale));
    const current = report;
    const asked = unanswered ? await withQuestions(({ ask }) => ask(session, prepared, current)) : undefined;
    const answered =
      asked && options.wait
        ? await withQuestions(({ awaitAnswer }) => awaitAnswer(session, current, asked))
        : undefined;

    if (answered?.state === "open") {
      // A finding was dismissed. Judging again costs nothing but for reviewers that it had held back.
      const again = await reviewChange(session, { ...prepared, options: { ...options, fresh: false, full: false } });
      report = { ...again, usage: addUsage(report.usage, again.usage) };
      continue;
    }
    const decision = await decisionOn(ledger, id);
    if (answered && !decision)
      notices.add(answered.state === "expired" ? "Nobody answered in time." : "The question was withdrawn.");
    const hints = asked && !options.wait && !decision ? asked.hints : [];
    const reflections = await reflectOn(prepared);
    return withDecision({ ...report, notices: [...report.notices, ...reflections, ...notices, ...hints] }, decision);
  }
}
