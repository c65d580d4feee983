// What each command does, once its comment is known to count.
import { MAX_QUESTION_CHARS } from "../ask/explanation.ts";
import { needsOpenFinding, readAnswer } from "../decisions/answer.ts";
import { dismissible } from "../decisions/dismissal.ts";
import type { Dismissed } from "../decisions/question.ts";
import { isOpen } from "../review/findings/merge.ts";
import type { Decision, Report } from "../review/report.ts";
import { grouped } from "../text.ts";
import type { CommandLine } from "./command-lines.ts";
import type { CommandOutcome } from "./reply.ts";

const MAX_QUESTIONS = 5;
const ID_THEN_QUESTION = /^(?<id>CR-\d+)\b[\s:,-]*(?<question>.*)/is;

/** What the commands that a job has read add up to. */
export interface CommandResults {
  decision: Decision | null;
  dismissed: Dismissed[];
  /** Whether a maintainer has asked for this head to be reviewed. */
  review: boolean;
  questions: number;
}

interface Command extends CommandLine {
  /** The report that the pull request shows, and the decision on it. */
  report: Report;
  decision: Decision | null;
  /** Who wrote it, when and where. */
  signature: Omit<Decision, "choice" | "reason">;
  /** The id of the finding in whose thread it is. */
  about: string | null;
}

/** Records a command in `results`, or says why it cannot take effect. */
type CarryOut = (command: Command, results: CommandResults) => CommandOutcome;

const done = (text: string): CommandOutcome => ({ kind: "done", text });

export const refused = ({ word }: Pick<CommandLine, "word">, why: string): CommandOutcome => ({
  kind: "refused",
  word: COMMANDS.has(word) ? word : "",
  why,
});

function readDecision(choice: "override" | "dismiss", { text }: Command) {
  // A reply by email goes on with a signature and the text that it answers, so only the first paragraph counts.
  const [paragraph = ""] = text.trim().split(/\n\s*\n/);
  const { answer, problem } = readAnswer(choice, [paragraph]);
  const isPlaceholder = answer.reason === "<reason>";
  return { answer, problem: isPlaceholder ? "write your own reason in place of `<reason>`" : problem };
}

const override: CarryOut = (command, results) => {
  const { report, signature } = command;
  const { answer, problem } = readDecision("override", command);
  if (problem) return refused(command, problem);
  if (report.outcome === "passed") return refused(command, "the review has passed");
  if (command.decision || results.decision) return refused(command, "this report has been decided already");
  results.decision = { choice: "override", reason: answer.reason, ...signature };
  return done(`The whole review of ${report.head.slice(0, 12)} is overridden.`);
};

const dismiss: CarryOut = (command, results) => {
  const { report, signature, about } = command;
  const { answer, problem } = readDecision("dismiss", command);
  if (problem) return refused(command, problem);
  const ids = answer.findings.length === 0 && about ? [about] : answer.findings;
  // A reason such as "CR-002 covers this" would otherwise dismiss the wrong finding.
  if (about && !ids.includes(about)) {
    return refused(command, `this thread is about ${about}, but it names ${ids[0]}. Put the id that you mean first`);
  }
  const stillOpen = report.findings.filter(isOpen).filter(({ id }) => !results.dismissed.some((d) => d.finding === id));
  const named = stillOpen.filter(({ id }) => ids.includes(id));
  if (named.length === 0 || named.length < ids.length) return refused(command, needsOpenFinding(command.word));
  const dismissals = named.map((finding) => ({ reason: answer.reason, ...signature, ...dismissible(report, finding) }));
  results.dismissed.push(...dismissals);
  return done(`${ids.join(", ")} ${ids.length === 1 ? "is" : "are"} dismissed.`);
};

const review: CarryOut = ({ report }, results) => {
  results.review = true;
  return done(`The summary has the review of ${report.head.slice(0, 12)}.`);
};

const ask: CarryOut = (command, results) => {
  const typed = command.text.trim();
  const { id = command.about, question = typed } = ID_THEN_QUESTION.exec(typed)?.groups ?? {};
  const finding = command.report.findings.filter(isOpen).find((each) => each.id === id?.toUpperCase());
  if (!finding) return refused(command, needsOpenFinding(command.word));
  if (question === "" || question === "<question>") return refused(command, "ask needs a question of your own");
  if (question.length > MAX_QUESTION_CHARS) {
    return refused(command, `the question is longer than ${grouped(MAX_QUESTION_CHARS)} characters`);
  }
  if (results.questions === MAX_QUESTIONS) {
    return refused(command, `one job answers at most ${MAX_QUESTIONS} questions. Ask it again`);
  }
  results.questions += 1;
  return { kind: "question", finding: finding.id, text: question };
};

export const COMMANDS: ReadonlyMap<string, CarryOut> = new Map(Object.entries({ override, dismiss, review, ask }));
