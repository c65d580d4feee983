import vm from "node:vm";
import { expect, test, vi } from "vitest";
import { byReviewer, code, finds, flaw } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";

test("the workers of later commands make no new sandbox, and their workflows start afresh in the old one", async () => {
  const project = await anInProcessProject({ reply: byReviewer({ architect: finds(flaw("blocking", 3)) }) });
  expect((await project.review()).json.findings).toMatchObject([{ id: "CR-001" }]);

  const createContext = vi.spyOn(vm, "createContext");
  project.git("switch", "--quiet", "--create", "other", "main");
  project.commit({ "src/other.ts": code("other", 5) });
  project.model.reply = byReviewer({});
  expect((await project.review()).json).toMatchObject({ outcome: "passed", findings: [] });
  expect(createContext).not.toHaveBeenCalled();
});
