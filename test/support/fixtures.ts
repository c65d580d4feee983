import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { openProject } from "./project.mjs";

export { byReviewer, PASS } from "./model.mjs";
export { code, codeLine, eventually, finds, flaw, REVIEW } from "./project.mjs";

/** With these variables a command fails if it asks a model or starts a server. */
export const NO_MODEL_OR_TEMPORAL = { ANTHROPIC_API_KEY: "", TEMPORAL_CLI_PATH: "/nowhere/temporal" };

/** The model's reply to a question about a finding. */
export const answers = (answer: string, stands: boolean) => () => ({ submit: { answer, stands } });

/** An empty folder that is removed when the test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "review-gate-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Writes an executable shell script, and gives its path. */
export function script(path: string, body: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** A project that is removed when the test ends. */
export async function aProject(options?) {
  const project = await openProject(options);
  onTestFinished(project.close);
  return project;
}

/** A promise that the test resolves when it chooses, so as to keep the model's reply back until then. */
export function aLatch() {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { released, release };
}
