import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listPage } from "../../../src/report/html/decisions/list.ts";
import { planPage } from "../../../src/report/html/decisions/plan.ts";
import { reviewPage } from "../../../src/report/html/decisions/review.ts";
import { wordsIn } from "../../support/decision-page.ts";
import { expectInert, hostile, runs } from "../../support/hostile-text.ts";
import { aFinding, aReport } from "../../support/reports.ts";

const NOW = "2026-03-04T10:00:00.000Z";
const VISIT = { root: "/token", by: "tester", result: null, endsWithWait: false, nowMs: Date.parse(NOW) };
const ANSWERS = { accepted: [], ignored: [] };

type Text = () => string;

const aVisit = (text: Text, finding = "") => ({
  ...VISIT,
  by: text(),
  result: {
    status: "refused",
    why: text(),
    answer: { choice: "override", runId: "run", finding, reason: text(), by: text() },
  },
});

function aReview(text: Text, question = {}) {
  const findings = ["CR-001", "CR-002", "CR-003"].map((id) =>
    aFinding({ id, title: text(), file: text(), quote: text() }),
  );
  return {
    runId: "run",
    question: {
      id: "review-1",
      repository: text(),
      track: text(),
      state: "open",
      decision: null,
      dismissed: [{ finding: "CR-003", by: text(), reason: text() }],
      conclusion: { verdict: text(), outcome: "blocked", justification: text() },
      answers: ANSWERS,
      ...question,
    },
    copy: {
      page: text(),
      gaps: [text()],
      findings: findings.map(({ id }) => ({ id, line: text(), detail: text() })),
      dismissible: [
        { finding: "CR-001", fingerprints: ["3f9a"] },
        { finding: "CR-002", fingerprints: [] },
      ],
    },
    report: aReport({ scope: text(), outcome: "blocked", findings, gaps: [{ cause: "budget", reason: text() }] }),
  };
}

function aLoop(text: Text) {
  const raised = () => ({
    rule: text(),
    reviewer: text(),
    summary: text(),
    explanation: text(),
    evidence: [{ file: text(), line: 1, snippet: text() }],
  });
  return {
    id: "plan-1",
    repository: text(),
    plan: text(),
    branch: text(),
    request: text(),
    state: "escalated",
    expiresAt: NOW,
    iteration: 3,
    latest: { blockers: [raised()], advisories: [raised()] },
    history: [{ iteration: 3, blocking_reviewers: [text()], blocker_count: 1 }],
    decision: { choice: "revise", by: text(), reason: text(), at: text(), channel: text() },
    draft: { status: "ready", text: text() },
    earlier: [],
    answers: { accepted: [], ignored: [{ choice: text(), why: text(), at: text() }] },
  };
}

const VIEWS = {
  list: (text: Text) => listPage([{ id: "a", kind: "plan", repository: text(), about: text(), since: NOW }], VISIT),
  review: (text: Text) => reviewPage(aReview(text), aVisit(text, "CR-001")),
  "review with no report": (text: Text) => reviewPage({ ...aReview(text), report: null }, aVisit(text)),
  plan: (text: Text) => planPage(aLoop(text), "run", aVisit(text)),
};

const TAG_NAMES =
  "!doctype html|html|head|meta|title|style|body|main|nav|footer|section|article|header|h[1-5]|p|br|div|span|strong|a|" +
  "code|pre|ul|li|table|thead|tbody|tr|th|td|time|details|summary|form|label|input|textarea|button";
const PLAIN_ATTRIBUTE = ` (?:lang|charset|http-equiv|content|name|class|id|role|tabindex|datetime|title|method|type|value|maxlength|rows|aria-describedby)="[^"<>]*"`;
const FLAG = " (?:autofocus|open|required|disabled|hidden|formnovalidate)";
const OWN_ADDRESS = String.raw` (?:href|action)="(?:#|/token/)[\w-]*"`;
const OUR_TAGS = new RegExp(`</?(?:${TAG_NAMES})(?:${PLAIN_ATTRIBUTE}|${FLAG}|${OWN_ADDRESS})*>`, "g");

describe("the decision page", () => {
  test.each(Object.entries(VIEWS))("keeps hostile text as text in its %s", (_, view) => {
    const property = fc.property(fc.infiniteStream(hostile), (texts) => {
      const markup = view(() => texts.next().value);
      expectInert(markup);
      expect(markup.replace(OUR_TAGS, "")).not.toContain("<");
    });
    fc.assert(property, runs(40));
  });

  test("lists each repository's questions, the oldest first, with how long they have waited", () => {
    const questions = [
      { id: "a", kind: "review", repository: "/src/meter/.git", about: "paging", since: "2026-03-04T09:59:30.000Z" },
      { id: "b", kind: "plan", repository: "host/shop", about: "PLAN.md on csv", since: "2026-03-04T07:00:00.000Z" },
      { id: "c", kind: "review", repository: "/src/meter/.git", about: "gain", since: "2026-03-01T10:00:00.000Z" },
    ];
    expect(wordsIn(listPage(questions, VISIT))).toBe(
      "3 questions waiting for a decision " +
        "/src/meter review gain waiting for 3 days review paging waiting for less than a minute " +
        "host/shop plan PLAN.md on csv waiting for 3 hours",
    );
    expect(wordsIn(listPage([], VISIT))).toMatch(/^Nothing is waiting/);
  });

  test.each([
    ["the report", {}],
    ["what the workflow holds", { report: null }],
  ])("offers to dismiss only what can be, and nothing once the question has closed, from %s", (_, more) => {
    const pageIn = (state: string) => reviewPage({ ...aReview(() => "x", { state }), ...more }, VISIT);
    expect(pageIn("open").match(/Dismiss CR-\d+/g)).toEqual(["Dismiss CR-001"]);
    expect(pageIn("open")).toContain("only an override can pass it");
    for (const state of ["expired", "withdrawn"]) {
      expect(pageIn(state)).toMatch(new RegExp(`${state}:`, "i"));
      expect(pageIn(state)).not.toContain("<form");
    }
  });

  test("keeps a refused dismissal's reason in its open form, and links back to it", () => {
    const markup = reviewPage(
      aReview(() => "x"),
      aVisit(() => "Typed with care", "CR-001"),
    );
    expect(markup).toMatch(/<details open>.*Why CR-001 should not count<input name="reason" value="Typed with care"/s);
    expect(markup).toContain('Continue at <a href="#CR-001">');
  });

  test("shows a question of release 0.1, whose workflow holds only Markdown", () => {
    const { question, copy } = aReview(() => "x", { conclusion: undefined });
    const page = "topic: **REJECT**.\n\n### CR-001: A \\*pointer\\* is lost\n\n```\n> 7 | free(**p)\n```";
    const shown = { question, runId: "run", report: null, copy: { page, dismissible: copy.dismissible } };
    expect(wordsIn(reviewPage(shown, VISIT))).toMatch(
      /REJECT\. CR-001: A \*pointer\* is lost > 7 \| free\(\*\*p\).*Dismiss CR-001/,
    );
  });
});
