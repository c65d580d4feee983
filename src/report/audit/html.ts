import type { TrendPoint } from "../../gate/audit.ts";
import type { AuditReport } from "../../gate/audit-report.ts";
import { groupBy } from "../../gate/collections.ts";
import type { Finding } from "../../gate/finding.ts";
import { policyNamed } from "../../gate/policies/index.ts";
import { bySeverity } from "../../gate/severity.ts";
import { folderOf } from "../../gate/surface.ts";
import { compareText, count } from "../../gate/text.ts";
import { dollars } from "../../gate/usage.ts";
import { isOpen, locationOf } from "../finding-words.ts";
import { badge, findingCard, findingLink } from "../html-finding.ts";
import { banner, type Content, code, html, inline, joined, list, page, section, table } from "../html-page.ts";
import { costOf, filesLeftOut, standingOf } from "../report-words.ts";

const [WIDTH, HEIGHT] = [600, 70];

/** One bar for each audit, oldest first. Its colour is the class's. */
function chart(
  title: string,
  tone: string,
  trend: readonly TrendPoint[],
  measure: (point: TrendPoint) => number,
  shown: (value: number) => string,
): Content {
  const most = Math.max(...trend.map(measure));
  const step = WIDTH / Math.max(trend.length, 20);
  const bars = trend.map((point, i) => {
    const height = Math.max(1, most > 0 ? (HEIGHT * measure(point)) / most : 0);
    return html`<rect x="${(i * step).toFixed(1)}" y="${(HEIGHT - height).toFixed(1)}" width="${(0.8 * step).toFixed(1)}" height="${height.toFixed(1)}"><title>${point.at.slice(0, 10)}: ${shown(measure(point))}</title></rect>`;
  });
  return html`<h5>${title}, at most ${shown(most)}</h5><svg class="${tone}" fill="var(--tone)" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}">${bars}</svg>`;
}

function trendOf(trend: readonly TrendPoint[]): Content {
  const rows = trend
    .slice(-7)
    .reverse()
    .map((point) => [
      point.at.slice(0, 16).replace("T", " "),
      `${point.open} open`,
      `${point.new} new`,
      `${point.resolved} resolved`,
      dollars(point.costUsd),
    ]);
  return [
    chart("Open findings", "warning", trend, ({ open }) => open, String),
    chart("Cost", "minor", trend, ({ costUsd }) => costUsd, dollars),
    table(["Audit (UTC)", "Open", "New", "Resolved", "Cost"], rows),
  ];
}

export function auditHtml(report: AuditReport): string {
  const { severityWords } = policyNamed(report.policy);
  const { verdict, outcome, tone } = standingOf(report);
  const { files, filesRead, shards, shardsRead } = report.audit.coverage;
  const folders = [
    ...groupBy(report.findings.filter(isOpen).sort(bySeverity), ({ file }) => `${folderOf(file) || "."}/`),
  ].sort(([a, [worstOfA]], [b, [worstOfB]]) => bySeverity(worstOfA, worstOfB) || compareText(a, b));
  const tally = (findings: Finding[]) =>
    [...groupBy(findings, ({ severity }) => severity)].map(([severity, same]) =>
      badge(severity, `${same.length} ${severity}`),
    );
  const summary = folders.map(([folder, findings]) => [
    code(folder),
    joined(tally(findings), " "),
    joined(
      findings.map(({ id }) => findingLink(id)),
      ", ",
    ),
  ]);
  const brief = (each: Pick<Finding, "file" | "line" | "title">, note: string) => [
    code(locationOf(each)),
    " ",
    inline(`${each.title} (${note})`),
  ];
  return page(
    `Review: ${report.scope}`,
    html`<p class="muted">${report.head.slice(0, 10)} · ${report.model} · ${report.createdAt}</p>\n`,
    banner(tone, verdict, outcome, inline(report.justification)),
    section("By folder", table(["Folder", "Severity", "Findings"], summary)),
    section(
      "Coverage",
      html`<p><meter max="${files}" value="${filesRead}"></meter> ${filesRead.toLocaleString("en-US")} of ${count(files, "file")}, in ${shardsRead} of ${count(shards, "shard")}</p>`,
      list(
        [
          ...report.gaps.map(({ reason }) => reason),
          ...filesLeftOut(report.files, 0).map(({ heading }) => heading),
        ].map(inline),
      ),
    ),
    section("Trend", trendOf(report.audit.trend)),
    folders.map(([folder, findings]) =>
      section(
        folder,
        findings.map((finding) => findingCard(finding, severityWords)),
      ),
    ),
    section("Resolved", list(report.findings.filter((each) => !isOpen(each)).map((each) => brief(each, each.id)))),
    section("Dropped", list(report.dropped.map((each) => brief(each, each.reason)))),
    section("Notices", list(report.notices.map(inline))),
    section("Cost", html`<p>${costOf(report.usage).join(" · ")}</p>`),
  );
}
