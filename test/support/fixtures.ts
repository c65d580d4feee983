import { onTestFinished } from "vitest";
import { openProject } from "./project.mjs";

export { byReviewer, PASS } from "./model.mjs";
export { code, codeLine, eventually, finds, flaw } from "./project.mjs";

/** A project that is removed when the test ends. */
export async function aProject(options?) {
  const project = await openProject(options);
  onTestFinished(project.close);
  return project;
}
