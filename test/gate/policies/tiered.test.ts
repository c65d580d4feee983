import { describe, expect, test } from "vitest";
import { rosterOf } from "../../../src/gate/review/assignments.ts";
import { aCandidate, aSurvey, byArchitect, claimAt, invokedBy, judged, REQUEST } from "../../support/surveys.ts";

const SIX = [
  "architect",
  "code-quality-reviewer",
  "doc-reviewer",
  "edge-case-reviewer",
  "security-reviewer",
  "test-reviewer",
];
const sixWith = (added, ...removed) => [...SIX.filter((name) => !removed.includes(name)), ...added].sort();

describe("the tiered roster", () => {
  test.each([
    ["production code", {}, SIX],
    ["an unknown file", { facts: { surfaces: ["docs", "unknown"] } }, SIX],
    ["docs", { facts: { surfaces: ["docs"] } }, ["doc-reviewer"]],
    ["tests", { facts: { surfaces: ["test"] } }, ["code-quality-reviewer", "test-reviewer"]],
    ["config", { facts: { surfaces: ["config"] } }, ["code-quality-reviewer", "security-reviewer"]],
    ["sensitive docs", { facts: { surfaces: ["docs"], sensitive: true } }, SIX],
    ["a guard", { facts: { surfaces: ["config"], sensitive: true, guard: true } }, sixWith(["governance-reviewer"])],
    ["a spec", { hasSpec: true }, sixWith(["spec-reviewer"])],
    [
      "a project's own tier 3",
      { own: [aCandidate("critic", 3)] },
      sixWith(["critic"], "code-quality-reviewer", "test-reviewer"),
    ],
    ["its own tier 1", { own: [aCandidate("guardian", 1)] }, sixWith(["guardian"], "security-reviewer")],
    [
      "the same on a sensitive change",
      { own: [aCandidate("guardian", 1)], facts: { sensitive: true } },
      sixWith(["guardian"]),
    ],
    ["paths that match no file", { own: [aCandidate("sql", 2, { pathsMatch: "none" })] }, sixWith([])],
    ["paths that match some files", { own: [aCandidate("sql", 2, { pathsMatch: "some" })] }, sixWith(["sql"])],
    [
      "paths that match every file",
      { own: [aCandidate("sql", 2, { pathsMatch: "all" })] },
      sixWith(["sql"], "edge-case-reviewer"),
    ],
    [
      "one turned off",
      { own: [aCandidate("architect", 1, { builtIn: true, setting: "off" })] },
      sixWith([], "architect"),
    ],
    [
      "a built-in that the config names",
      { own: [aCandidate("blind-reviewer", 2, { builtIn: true, setting: "on" })] },
      sixWith(["blind-reviewer"]),
    ],
  ])("%s", (_, given, names) => expect(invokedBy(aSurvey(given))).toEqual(names));

  test("every skip has its reason", () => {
    const roster = rosterOf(REQUEST, aSurvey({ facts: { surfaces: ["docs"] } }), null);
    expect(roster.find(({ name }) => name === "architect").skip).toBe("only docs files changed");
  });
});

const strong = (count) => Array.from({ length: count }, (_, i) => claimAt(10 * (i + 1), "strong"));

describe("the tiered verdict", () => {
  test.each([
    ["no findings", {}, "APPROVED", "passed"],
    ["everyone rates it highly", { everyone: { highQuality: true } }, "EXCEPTIONAL", "passed"],
    ["all but one rate it highly", { everyone: { highQuality: true }, architect: {} }, "APPROVED", "passed"],
    ["needs_work with only a minor", byArchitect("needs_work", claimAt(1, "minor")), "APPROVED", "passed"],
    ["one strong", byArchitect("pass", ...strong(1)), "APPROVED WITH CONDITIONS", "passed"],
    ["two strong", byArchitect("pass", ...strong(2)), "APPROVED WITH CONDITIONS", "passed"],
    ["three strong", byArchitect("pass", ...strong(3)), "NEEDS WORK", "blocked"],
    [
      "one unordered",
      byArchitect("pass", claimAt(1, "unrated", { label: "Amber" })),
      "APPROVED WITH CONDITIONS",
      "passed",
    ],
    ["one blocking", byArchitect("fail", claimAt(1, "blocking")), "REJECT", "blocked"],
    ["a lost reviewer", { architect: null }, null, "incomplete"],
    [
      "a lost reviewer and a blocker",
      { ...byArchitect("fail", claimAt(1, "blocking")), "test-reviewer": null },
      "REJECT",
      "blocked",
    ],
    ["a file not covered", { architect: { notCovered: ["src/app.ts"] } }, null, "incomplete"],
  ])("%s", (_, responses, verdict, outcome) => {
    expect(judged(responses)).toMatchObject({ verdict, outcome });
  });
});
