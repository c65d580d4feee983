// Plans, and what the stand-in's reviewers say of them.
import { byReviewer } from "./model.mjs";
import { freePorts } from "./ports.mjs";
import { eventually } from "./project.mjs";

export const planText = (draft) =>
  `# Export readings, draft ${draft}\n\n1. Add toCsv(rows) to src/export.ts.\n2. Test a comma, a quote and no rows.\n`;

export const objection = (rule, summary = `It breaks ${rule}`, more = {}) => ({
  rule,
  summary,
  explanation: "The step cannot be done as written.",
  evidence: [{ file: "PLAN.md", line: 3, snippet: "Add toCsv(rows)" }],
  ...more,
});

export const blocks = (...blockers) => ({ submit: { blockers } });

export const DRAFT = "Create src/export.ts before step 1.";

export const FAILING = byReviewer({
  feasibility: blocks(objection("A1", "src/export.ts does not exist")),
  revise: { text: DRAFT },
  simplify: { text: `${DRAFT}\n\n# A smaller plan` },
});

export const PLAN = ["plan", "PLAN.md", "--request", "Export readings as CSV", "--format", "json"];

export function submit(project, draft, ...flags) {
  project.write({ "PLAN.md": planText(draft) });
  return project.run([...PLAN, ...flags]);
}

export const escalate = async (project, draft = 1) => (await submit(project, draft, "--iteration", "3")).json;

/** Gives a started command back once it has said this on standard error. */
export async function untilSaid(command, words) {
  await eventually(() => {
    if (command.hasEnded()) throw new Error(`It ended before "${words}":\n${command.seen.stderr}`);
    return command.seen.stderr.includes(words);
  }, `"${words}"`);
  return command;
}

/** `review-gate serve`, on free ports. */
export async function serve(project) {
  const [port, ui] = await freePorts(2);
  const command = await untilSaid(project.start(["serve", "--port", `${port}`, "--ui-port", `${ui}`]), "Ctrl-C");
  return { ...command, address: `127.0.0.1:${port}`, uiUrl: `http://127.0.0.1:${ui}` };
}
