import { dismissalEffect } from "../../gate/decisions/dismissal-effect.ts";
import type { Ignored, Question } from "../../gate/decisions/question.ts";
import type { Format } from "../formats.ts";
import { toJson } from "../json.ts";
import { inline, markdownFile, textTable } from "../markdown/text.ts";
import { decideCommand } from "../words/plan.ts";
import { decisionLine } from "../words/report.ts";
import type { Terminal } from "./terminal.ts";
import { flow, screen, wrap } from "./text.ts";

/** A row of `status`. */
export interface Gate {
  id: string;
  /** What `decide --run-id` takes. */
  runId: string;
  kind: "review" | "plan" | "audit";
  state: "running" | "waiting";
  /** A plan that failed waits for an edit, and a change that dismissals have let pass waits for its next review. */
  waitsFor: "decision" | "edit" | "review" | null;
  about: string;
  /** What dismissals have done to a review's verdict, in words. */
  dismissalEffect: string | null;
  since: string;
  url: string | null;
  ignored: Omit<Ignored, "receipt">[];
}

function stateOf({ state, waitsFor }: Gate): string {
  if (waitsFor === "edit") return "waiting for an edit";
  if (waitsFor === "decision") return "waiting for a decision";
  if (waitsFor === "review") return "needs no answer";
  return state;
}

function gateLines(gate: Gate, terminal: Terminal): string[] {
  const details = [
    `${gate.about}, since ${gate.since}`,
    ...(gate.dismissalEffect ? [gate.dismissalEffect] : []),
    ...gate.ignored.map(({ choice, why }) => `${choice} was ignored: ${why}.`),
  ];
  if (gate.url !== null) details.push(gate.url);
  const commands = gate.waitsFor === "decision" ? [decideCommand(gate.id, "CHOICE", gate.runId)] : [];
  return [
    ...flow([gate.id, stateOf(gate)], "  ", terminal, { style: "bold" }),
    ...details.flatMap((line) => wrap(line, terminal, { lead: "  " })),
    ...flow(commands, " ", terminal, { lead: "  ", style: "cyan" }),
  ];
}

/** What `status` prints. */
export function renderGates(gates: readonly Gate[], format: Format, terminal: Terminal): string {
  if (format === "json") return toJson(gates);
  if (gates.length === 0) return "Nothing is running or waiting.\n";
  if (format === "markdown") {
    const aboutOf = (gate: Gate) => (gate.dismissalEffect ? `${gate.about}. ${gate.dismissalEffect}` : gate.about);
    const rows = gates.map((gate) => [gate.id, gate.kind, stateOf(gate), aboutOf(gate), gate.since]);
    return markdownFile([textTable(["Id", "Kind", "State", "About", "Since"], rows)]);
  }
  return screen(gates.map((gate) => gateLines(gate, terminal)));
}

/** What `decide` prints for a review. */
export function renderAnswered(question: Question, format: Format, terminal: Terminal): string {
  const { id, state, decision, dismissed, conclusion = null } = question;
  if (format === "json") return toJson({ id, state, decision, dismissed, conclusion });
  const line = decision ? decisionLine(decision) : dismissalEffect(question);
  return format === "markdown" ? `${inline(line)}\n` : screen([wrap(line, terminal)]);
}
