import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { digest } from "../../../src/activities/digest.ts";
import { findingIn, memoryIn, summaryMarker } from "../../../src/activities/forge/markers.ts";
import { openForge } from "../../../src/activities/forge/open.ts";
import { publish } from "../../../src/activities/pull-request/publish.ts";
import { Config } from "../../../src/gate/config.ts";
import { HOST_LIMITS } from "../../../src/gate/publishing/host.ts";
import type { Memory } from "../../../src/gate/publishing/memory.ts";
import { Report } from "../../../src/gate/review/report.ts";
import { code } from "../../support/fixtures.ts";
import { aPull, HOSTS } from "../../support/github-fixtures.ts";
import { refuse } from "../../support/github-gitlab.mjs";
import { aFinding, aFullReport, aReport } from "../../support/reports.ts";

/** Text that does not compress. */
const noise = (seed: string, chars: number) =>
  createHash("shake256", { outputLength: chars / 2 })
    .update(seed)
    .digest("hex")
    .replace(/.{8}/g, "$& ");

/** The most severe come last in the file. */
const manyFindings = (n: number) =>
  Array.from({ length: n }, (_, i) =>
    aFinding({
      id: `CR-${String(i + 1).padStart(3, "0")}`,
      line: i + 1,
      fingerprint: noise(`${i}`, 12).replace(" ", ""),
      severity: i >= n - 10 ? "blocking" : "strong",
      title: noise(`t${i}`, 60),
      quote: noise(`q${i}`, 60),
      explanation: noise(`e${i}`, 1200),
    }),
  );

const aMemory = (report): Memory => ({
  format: 1,
  report: Report.parse(report),
  target: "main",
  forgotten: 0,
  shownAt: null,
  decision: null,
  dismissed: [],
  heard: 0,
  handledInThreads: [],
  replies: [],
  refused: [],
  warnings: [],
});

async function aPublisher(name, findings, options = { change: { "src/app.ts": code("level", 200) } }) {
  const { host } = await aPull(name, options);
  const forge = await openForge(name, host.job());
  const pullRequest = { forge, pull: await forge.pull(7), event: { kind: "comment", number: 7 } } as const;
  const report = aReport({ head: host.head(), outcome: "blocked", verdict: "REJECT", findings });
  async function run() {
    const summaries = (await forge.comments(7)).map(({ body }) => digest(body));
    const before = { summaries, summary: null };
    await publish(pullRequest, { memory: aMemory(report), config: Config.parse({}), before });
  }
  return { host, run };
}

describe.each(HOSTS)("on %s", (name) => {
  test("200 findings publish within the limits, most severe first, and only once", async () => {
    const { host, run } = await aPublisher(name, manyFindings(200));
    await run();
    const { body } = host.summaries()[0];
    expect(body.length).toBeLessThanOrEqual(HOST_LIMITS.bodyChars);
    expect(body.match(/\*\*CR-\d+\*\* \w+/g).slice(9, 11)).toEqual(["**CR-200** BLOCKING", "**CR-001** STRONG"]);
    expect(body).toContain("There is no room here for");
    expect(memoryIn(body)).toMatchObject({ forgotten: 0, report: { findings: { length: 200 } } });
    expect([host.threads.length, host.threads[0].line]).toEqual([30, 191]);
    const writes = host.writes().length;
    expect(writes).toBe(name === "github" ? 3 : 32);
    await run();
    expect(host.writes()).toHaveLength(writes);
  });

  test("the host accepts comments on added, removed and context lines, and the rest are in the summary", async () => {
    const edited = code("level", 40).replace(/.*level20 .*/, "// New.");
    const findings = [
      { line: 20 },
      { line: 20, side: "base" },
      { line: 22 },
      { line: 35 },
      { line: 21, anchored: false },
    ].map((where, i) => aFinding({ id: `CR-00${i}`, fingerprint: `${i}`, ...where } as never));
    const options = { base: { "src/app.ts": code("level", 40) }, change: { "src/app.ts": edited } };
    const { host, run } = await aPublisher(name, findings, options);
    await run();
    expect(host.threads.map(({ body }) => findingIn(body).id)).toEqual(["CR-000", "CR-001", "CR-002"]);
    expect(host.summaries()[0].body.match(/(?<=^### )CR-\d+/gm)).toEqual(["CR-003", "CR-004"]);
  });
});

test("a batch that fails halfway still sets the verdict, and a retry posts the rest", async () => {
  const { host, run } = await aPublisher("gitlab", manyFindings(12));
  host.fail(/POST .*discussions$/, refuse(500, "Oops"), { skip: 5 });
  await expect(run()).rejects.toThrow("answered 500");
  expect([host.threads.length, host.status().passed]).toEqual([5, false]);
  await run();
  expect(host.threads.map(({ line }) => line).sort((a, b) => a - b)).toEqual(manyFindings(12).map(({ line }) => line));
  expect(host.summaries()).toHaveLength(1);
});

describe("a summary's memory", () => {
  test("is the whole report when that fits", () => {
    const memory = aMemory(aFullReport());
    expect(memoryIn(summaryMarker(memory))).toEqual(memory);
  });

  test("keeps the most severe findings when not all fit, and counts the rest", () => {
    const marker = summaryMarker(aMemory(aReport({ findings: manyFindings(2000) })));
    const { report, forgotten } = memoryIn(marker);
    expect(marker.length).toBeLessThan(HOST_LIMITS.memoryChars + 100);
    expect(report.findings.length + forgotten).toBe(2000);
    expect(report.findings.filter(({ severity }) => severity === "blocking")).toHaveLength(10);
  });

  test("is read only from the start of a comment", () => {
    const marker = summaryMarker(aMemory(aReport()));
    expect([`> ${marker}`, `Output:\n${marker}`, marker.replace(/.{8} -->/, " -->")].map(memoryIn)).toEqual([
      null,
      null,
      null,
    ]);
  });
});
