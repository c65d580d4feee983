import { modelNamed } from "../../gate/cost/prices.ts";
import { GateError } from "../../gate/errors.ts";
import { COMMIT_FORMAT } from "../../gate/review/findings/ratings.ts";
import { globList } from "../../gate/review/surface.ts";
import type { Candidate } from "../../gate/review/survey.ts";
import type { View } from "../change/view.ts";

/** The config turns a reviewer off with `false`, and on with any other entry. */
function settingOf(entry: object | false | undefined): Candidate["setting"] {
  if (entry === undefined) return undefined;
  return entry === false ? "off" : "on";
}

function pathsMatchOf(globs: readonly string[], paths: readonly string[]): Candidate["pathsMatch"] {
  if (globs.length === 0) return undefined;
  const matches = globList(globs);
  if (!paths.some((path) => matches(path))) return "none";
  return paths.every((path) => matches(path)) ? "all" : "some";
}

/** Every reviewer that the rules define, with what the policy needs to know to choose among them for these paths. */
export function candidatesOf({ rules: { reviewers, config } }: View, paths: readonly string[]): Candidate[] {
  return reviewers.map(({ name, tier, file, model, instructions, paths: globs }) => ({
    name,
    tier,
    builtIn: file === null,
    setting: settingOf(config.reviewers[name]),
    pathsMatch: pathsMatchOf(globs, paths),
    model: model ? modelNamed(model, config) : undefined,
    instructionBytes: Buffer.byteLength(instructions),
  }));
}

/** The reviewer of commit messages. It reads those and the project's guides, and no code. */
export const commitFormatCandidate = (asideBytes: number): Candidate => ({
  name: COMMIT_FORMAT,
  tier: 2,
  builtIn: true,
  instructionBytes: 0,
  asideBytes,
});

/** Throws if --reviewer names a reviewer that does not exist. */
export function checkNames(only: readonly string[], candidates: readonly Candidate[]): void {
  const names = candidates.map(({ name }) => name);
  const unknown = only.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new GateError(`No reviewer is called "${unknown}". Choose from: ${names.join(", ")}.`);
}
