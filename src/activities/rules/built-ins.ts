import { readdirSync, readFileSync } from "node:fs";
import { memoize } from "es-toolkit";
import type { Reviewer } from "../../gate/review/reviewer.ts";
import { packageFile } from "../package-files.ts";
import { parseAgentFile } from "./agents/agent-file.ts";

/** The reviewers that ship in one folder of the package, written as a project writes its own. */
export const builtInReviewers = memoize((folder: string): readonly Reviewer[] =>
  readdirSync(packageFile(folder))
    .filter((name) => name.endsWith(".md"))
    .sort()
    .map((file) => {
      const agent = parseAgentFile(file, readFileSync(packageFile(folder, file), "utf8"));
      return {
        name: agent.name,
        tier: agent.tier ?? 1,
        file: null,
        model: null,
        purpose: agent.description,
        instructions: agent.body,
        paths: [],
      };
    }),
);
