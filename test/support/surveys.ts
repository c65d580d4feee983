import { modelNamed } from "../../src/gate/cost/prices.ts";
import { assign, rosterOf } from "../../src/gate/review/assignments.ts";
import { judge } from "../../src/gate/review/judge.ts";
import { aClaim } from "./reports.ts";

const model = modelNamed("sonnet", { prices: {} });

const ROWS_PER_SHARD = 11;

const TIERS = {
  architect: 1,
  "security-reviewer": 1,
  "governance-reviewer": 1,
  "edge-case-reviewer": 2,
  "spec-reviewer": 2,
  "blind-reviewer": 2,
  "code-quality-reviewer": 3,
  "test-reviewer": 3,
  "doc-reviewer": "doc",
};

export const aCandidate = (name, tier, given = {}) => ({
  name,
  tier,
  builtIn: false,
  instructionBytes: 1000,
  ...given,
});

export const someFacts = (given = {}) => ({
  changed: 1,
  files: 1,
  surfaces: ["production"],
  sensitive: false,
  guard: false,
  binary: false,
  lines: 10,
  codeLines: 10,
  modules: 1,
  shardBytes: [1000],
  ...given,
  rows: ROWS_PER_SHARD * (given.shardBytes?.length ?? 1),
});

/** `own` are the project's reviewers, which replace the built-ins of their names. */
export function aSurvey({ own = [], facts = {}, settings = {}, inheritance = {}, ...given } = {}) {
  const builtIns = Object.entries(TIERS).map(([name, tier]) => aCandidate(name, tier, { builtIn: true }));
  return {
    settings: {
      policy: "tiered",
      depth: "standard",
      failOn: "needs-work",
      budgetUsd: 10,
      labels: {},
      dismiss: [],
      model,
      mayGoUnread: false,
      ...settings,
    },
    facts: someFacts(facts),
    candidates: [...own, ...builtIns.filter(({ name }) => !own.some((each) => each.name === name))],
    inheritance: {
      findings: [],
      dormant: [],
      lastId: 0,
      previousTree: null,
      previousLastId: 0,
      fix: null,
      ...inheritance,
    },
    hasSpec: false,
    policyContext: { noisy: false },
    consultations: [],
    checks: [],
    gaps: [],
    notices: [],
    provisional: false,
    ...given,
  };
}

export const REQUEST = { only: [], checksOnly: false };

export const invokedBy = (survey, plan = null) =>
  rosterOf(REQUEST, survey, plan)
    .filter(({ skip }) => skip === null)
    .map(({ name }) => name)
    .sort();

export const claimAt = (line, severity, given = {}) =>
  aClaim({
    line,
    severity,
    fingerprint: `line-${line}`,
    title: `A flaw on line ${line}`,
    evidence: "It fails.",
    ...given,
  });

const aResponse = (given = {}) => ({
  verdict: "pass",
  highQuality: false,
  summary: "",
  strengths: [],
  claims: [],
  prior: [],
  criteria: [],
  notCovered: [],
  readBefore: [],
  lookUps: [],
  ...given,
});

function aReading({ name: reviewer, from }, shard, given) {
  const response = aResponse(given);
  return {
    reviewer,
    shard,
    failure: null,
    responses: [
      {
        ...response,
        receipt: { from, headTree: "head", shard, rows: ROWS_PER_SHARD },
        claims: response.claims.map((claim) => ({ ...claim, reviewer })),
      },
    ],
  };
}

/**
 * Evidence in which every invoked reviewer has read every shard. `responses` gives what each says of the first shard, by
 * name or under `everyone`. A reviewer whose response is null has no readings at all.
 */
export function evidenceOf(survey, responses = {}) {
  const assignments = assign(rosterOf(REQUEST, survey, null), survey);
  const readings = assignments
    .filter(({ name }) => responses[name] !== null)
    .flatMap((assignment) => {
      const given = responses[assignment.name] ?? responses.everyone;
      return assignment.shardBytes.map((_, shard) => aReading(assignment, shard, shard === 0 ? given : {}));
    });
  return {
    request: REQUEST,
    planner: null,
    survey,
    headTree: "head",
    assignments,
    readings,
    deferred: [],
  };
}

export const judged = (responses = {}, given = {}) => judge(evidenceOf(aSurvey(given), responses));

export const byArchitect = (verdict, ...claims) => ({ architect: { verdict, claims } });

/** What to give `aSurvey` or `judged` for a review under this policy. */
export const under = (policy, given = {}) => ({ ...given, settings: { policy } });
