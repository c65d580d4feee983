import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../../src/activities/rules/config.ts";
import { areaRules, barsForChange } from "../../../src/gate/areas/areas.ts";
import { conclusionWithout, verdictBasisOf } from "../../../src/gate/decisions/verdict-basis.ts";
import { FAIL_ONS, isStricter } from "../../../src/gate/policies/fail-on.ts";
import { POLICY_NAMES } from "../../../src/gate/policies/names.ts";
import { holdsBack, judge } from "../../../src/gate/review/judge.ts";
import { aSurvey, claimAt, evidenceOf } from "../../support/surveys.ts";

const EXAMPLES = { paths: ["examples/**"], failOn: "never" };
const LEDGER = { paths: ["ledger/**"], failOn: "conditions" };

const settingsOf = (given = {}) => ({ failOn: "needs-work", depth: "standard", areas: [EXAMPLES, LEDGER], ...given });

const aFile = (path, given = {}) => ({
  path,
  formerPaths: [],
  linkedPaths: [],
  status: "edited",
  isGuard: false,
  ...given,
});

const claimIn = (file, severity, line = 1, given = {}) => claimAt(line, severity, { file, ...given });

/** Evidence in which every reviewer makes these claims about a change to the files that they name. */
function evidenceFor(claims, { policy = "tiered", files = claims.map(({ file }) => aFile(file)), ...given } = {}) {
  const settings = settingsOf(given);
  const barOf = barsForChange(settings, files);
  const withBar = (claim) => (settings.areas.length > 0 ? { ...claim, bar: barOf(claim) } : claim);
  const survey = aSurvey({ settings: { policy, failOn: settings.failOn } });
  return evidenceOf(survey, { everyone: { claims: claims.map(withBar) } });
}

const judgedIn = (claims, given = {}) => judge(evidenceFor(claims, given));

describe("the bar of a claim", () => {
  const barFor = (claim, files, given = {}) =>
    barsForChange(settingsOf(given), files)({ anchored: true, reviewer: "architect", ...claim });

  test("is that of the last area that matches, and an area with no failOn lowers none", () => {
    const areas = [
      EXAMPLES,
      LEDGER,
      { paths: ["ledger/demo", "!ledger/demo/real.ts"], failOn: "never" },
      { paths: ["*.sql"], depth: "thorough" },
    ];
    const failOnAt = (file) => barFor({ file }, [aFile(file)], { areas }).failOn;
    const paths = ["src/a.ts", "ledger/demo/a.ts", "ledger/demo/real.ts", "ledger/a.sql", "examples/a.sql"];
    expect(paths.map(failOnAt)).toEqual(["needs-work", "never", "conditions", "conditions", "needs-work"]);
  });

  const file = "examples/a.ts";
  test.each([
    ["guard", "needs-work", {}, [aFile(file, { isGuard: true })]],
    ["check", "needs-work", { reviewer: "check:secrets" }, [aFile(file)]],
    ["unanchored", "needs-work", { anchored: false }, [aFile(file)]],
    ["outside", "needs-work", {}, [aFile("examples/b.ts")]],
    ["outside", "conditions", {}, [aFile("ledger/a.ts")]],
    ["moved", "conditions", {}, [aFile(file, { formerPaths: ["ledger/a.ts"] })]],
    ["moved", "needs-work", { formerFiles: ["src/a.ts"] }, [aFile(file)]],
    ["replaces", "conditions", {}, [aFile(file, { status: "added" }), aFile("ledger/a.ts", { status: "deleted" })]],
    ["link", "conditions", {}, [aFile(file, { linkedPaths: ["ledger/a.ts"] })]],
  ])("is not lowered: %s, held to %s", (reason, failOn, claim, files) => {
    expect(barFor({ file, ...claim }, files)).toMatchObject({ reason, failOn, insteadOf: "examples/**" });
  });

  test("with no file is the strictest of the change, even if the top level blocks nothing", () => {
    const files = [aFile("ledger/a.ts"), aFile(file)];
    expect(barFor({ file: "", anchored: false }, files, { failOn: "never" }).failOn).toBe("conditions");
  });

  test("in another case or Unicode form is raised by a strict area, and not lowered by a lenient one", () => {
    const areas = [EXAMPLES, LEDGER, { paths: ["caf\u00e9/**"], failOn: "conditions" }];
    const failOnAt = (path) => barFor({ file: path }, [aFile(path)], { areas }).failOn;
    const paths = ["Examples/a.ts", "LEDGER/a.ts", "cafe\u0301/a.ts"];
    expect(paths.map(failOnAt)).toEqual(["needs-work", "conditions", "conditions"]);
  });
});

test("a file is read as deeply as any of its names asks, and a guard at least at the top level's depth", () => {
  const areas = [
    { paths: ["examples"], depth: "standard", reviewers: ["doc-reviewer"] },
    { paths: ["*.ts"], depth: "standard", reviewers: ["architect"] },
  ];
  const { needsOf } = areaRules(settingsOf({ areas, depth: "thorough" }));
  expect(needsOf(aFile("examples/a.ts"))).toEqual({ depth: "standard", reviewers: ["architect", "doc-reviewer"] });
  expect(needsOf(aFile("examples/a.ts", { isGuard: true })).depth).toBe("thorough");
  expect(needsOf(aFile("examples/a.ts", { formerPaths: ["src/a.js"] })).depth).toBe("thorough");
});

describe("the outcome", () => {
  test.each(POLICY_NAMES)("follows the area under %s, and names it", (policy) => {
    expect(judgedIn([claimIn("examples/a.ts", "blocking")], { policy })).toMatchObject({
      outcome: "passed",
      justification: expect.stringContaining("It does not block, as failOn is never in the area `examples/**`."),
    });
    expect(judgedIn([claimIn("ledger/a.ts", "strong")], { policy, failOn: "never" })).toMatchObject({
      outcome: "blocked",
      justification: expect.stringMatching(/blocked by 1 \w+ finding, as failOn is conditions in the area `ledger/),
    });
  });

  test("counts strong findings across areas, but not those of a more lenient one", () => {
    const areas = [EXAMPLES, { paths: ["lib/**"], failOn: "needs-work" }];
    const two = [claimIn("src/a.ts", "strong", 1), claimIn("src/a.ts", "strong", 2)];
    const outcomeWith = (file) => judgedIn([...two, claimIn(file, "strong", 3)], { areas }).outcome;
    expect(["lib/a.ts", "examples/a.ts"].map(outcomeWith)).toEqual(["blocked", "passed"]);
  });

  test("holds a merged finding to the strictest of its claims", () => {
    const claims = [claimIn("examples/a.ts", "blocking"), claimIn("examples/a.ts", "strong", 1, { anchored: false })];
    claims[1].title = "Another flaw";
    const { outcome, findings } = judgedIn(claims);
    expect([outcome, findings.length]).toEqual(["blocked", 1]);
  });

  test("waits for a person when a reviewer escalates in a lenient area", () => {
    const escalated = claimIn("examples/a.ts", "strong", 1, { marks: { route: "escalate" } });
    expect(judgedIn([escalated], { policy: "floor" }).outcome).toBe("waiting");
  });

  test("after a dismissal is still by area, and what blocks is listed first", () => {
    const report = judgedIn([claimIn("examples/a.ts", "blocking"), claimIn("ledger/a.ts", "strong")]);
    expect(report.findings.map(({ id }) => id)).toEqual(["CR-002", "CR-001"]);
    const basis = verdictBasisOf(report, { policy: "tiered", failOn: "needs-work" });
    expect(["CR-001", "CR-002"].map((id) => conclusionWithout(basis, [id]).outcome)).toEqual(["blocked", "passed"]);
  });

  test("under --gated defers nobody for a finding that does not block", () => {
    const isHeldBackBy = (file) => holdsBack([{ tier: 2 }], evidenceFor([claimIn(file, "blocking")]));
    expect(["examples/a.ts", "src/a.ts"].map(isHeldBackBy)).toEqual([false, true]);
  });
});

describe("whatever the areas", () => {
  const GUARDS = [".github/workflows/ci.yml", "examples/AGENTS.md"];
  const PATHS = ["src/a.ts", "examples/a.ts", "ledger/a.ts", ...GUARDS];
  const files = PATHS.map((path) => aFile(path, { isGuard: GUARDS.includes(path) }));
  const failOn = fc.constantFrom(...FAIL_ONS);
  const glob = fc.constantFrom("**", "examples", "ledger/**", ".github", "*.md", "!*.ts", "SRC");
  const area = fc.record(
    { paths: fc.array(glob, { minLength: 1, maxLength: 3 }), failOn },
    { requiredKeys: ["paths"] },
  );
  const config = fc.record({
    policy: fc.constantFrom(...POLICY_NAMES),
    failOn,
    areas: fc.array(area, { maxLength: 4 }),
  });
  const claim = fc
    .record({
      file: fc.constantFrom(...PATHS),
      severity: fc.constantFrom("blocking", "strong", "minor", "unordered"),
      line: fc.integer({ min: 1, max: 5 }),
      anchored: fc.boolean(),
    })
    .map(({ file, severity, line, anchored }) => claimIn(file, severity, line, { anchored }));
  const claims = fc.array(claim, { maxLength: 8 });
  const runs = { seed: 20270103, numRuns: 100 };

  test("a review with a gap never passes", () => {
    const property = fc.property(config, claims, (settings, made) => {
      const evidence = evidenceFor(made, { ...settings, files });
      expect(judge({ ...evidence, readings: evidence.readings.slice(1) }).outcome).not.toBe("passed");
    });
    fc.assert(property, runs);
  });

  test("findings on guards are never judged more leniently than with no areas", () => {
    const property = fc.property(config, claims, (settings, made) => {
      const onGuards = made.filter(({ file }) => GUARDS.includes(file));
      const without = judgedIn(onGuards, { ...settings, files, areas: [] });
      const { outcome, findings } = judgedIn(made, { ...settings, files });
      if (without.outcome !== "passed") expect(outcome).not.toBe("passed");
      const lowered = findings.filter(({ bar }) => bar && isStricter(settings.failOn, bar.failOn));
      expect(lowered.filter(({ file }) => GUARDS.includes(file))).toEqual([]);
    });
    fc.assert(property, runs);
  });
});

test.each([
  ["{ paths: [] }", "areas.0.paths: expected at least one glob"],
  ['{ paths: ["!src"] }', "areas.0.paths: expected at least one glob"],
  ["{ failOn: never }", "areas.0.paths: Invalid input: expected array"],
  ["{ paths: [src], failon: never }", "areas.0.failon: unknown key"],
  ["{ paths: [src], depth: deep }", "areas.0.depth: Invalid option"],
])("the area %s is refused", (area, problem) => {
  expect(() => parseConfig(`areas:\n  - ${area}\n`, "The config", "Fix it.")).toThrow(`line 2: ${problem}`);
});
