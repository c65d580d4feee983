import { fitting } from "../../gate/payload.ts";
import type { PlanReport } from "../../gate/plan-report.ts";
import { policyNamed } from "../../gate/policies/index.ts";
import type { Report } from "../../gate/report.ts";
import { clip, count } from "../../gate/text.ts";
import { isOpen } from "../finding-words.ts";
import { findingDetail } from "../markdown-finding.ts";
import { block, blocks, bullets, code, inline, section } from "../markdown-text.ts";
import { historyTable, raisedMarkdown } from "./markdown.ts";

// What a person reads on a workflow's page in Temporal's web UI. The workflow adds its state and how to answer.

/** The UI sends the page to its server in a URL. */
const ROOM_BYTES = 20_000;

function asManyAsFit(items: readonly string[], id: string): string[] {
  const shown = fitting(items, { bytes: ROOM_BYTES });
  const more = items.length - shown.length;
  return more > 0
    ? [...shown, `**${count(more, "more item")} did not fit here.** ${code(`review-gate show ${id}`)} prints them all.`]
    : shown;
}

export const planPage = (report: PlanReport, branch: string): string =>
  blocks([
    `${code(report.plan)} on ${code(branch)}, iteration ${report.iteration}. It was written for this request:`,
    block(clip(report.request, 1500)),
    section("### Blockers", ...asManyAsFit(report.all_blockers.map(raisedMarkdown), report.id)),
    section("### History", historyTable(report)),
  ]);

export function reviewPage(report: Report): string {
  const { severityWords } = policyNamed(report.policy);
  const findings = report.findings.filter(isOpen).map((finding) => findingDetail(finding, severityWords));
  return blocks([
    `${inline(report.scope)}, at ${code(report.head.slice(0, 10))}: **${inline(report.verdict ?? "no verdict")}**. ${inline(report.justification)}`,
    section("### Not reviewed", bullets(report.gaps.slice(0, 20).map(({ reason }) => inline(reason)))),
    ...asManyAsFit(findings, report.id),
  ]);
}
