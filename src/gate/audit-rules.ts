import type { Audit, AuditShard, Sighting } from "./audit.ts";
import { sum, uniqueBy } from "./collections.ts";
import type { Config } from "./config.ts";
import { dismissalOf } from "./dismissal.ts";
import type { Dropped, Finding } from "./finding.ts";
import { BLOCKING_LEVELS, type Judgement } from "./judge.ts";
import { LIMITS } from "./limits.ts";
import { findingId, findingOf } from "./merge.ts";
import { payloadBytes } from "./payload.ts";
import { tiered } from "./policies/tiered.ts";
import type { Model } from "./prices.ts";
import type { Gap } from "./report.ts";
import type { Seat } from "./roster.ts";
import { bySeverity } from "./severity.ts";
import { compareText, count } from "./text.ts";
import { NO_USAGE } from "./usage.ts";

export interface PlannedShard extends Pick<AuditShard, "key" | "first" | "files"> {
  slice: [start: number, end: number];
  bytes: number;
}

/** A tree cut into shards, from names and sizes alone. */
export interface AuditPlan extends Pick<Config, "failOn" | "dismiss" | "budgetUsd"> {
  shards: PlannedShard[];
  roster: Seat[];
  model: Model;
  notices: string[];
}

const TREND_POINTS = 90;
const MOST_GAPS = 10;

/** The shard whose range of paths holds this one. Shards are in path order. */
export function covering(shards: readonly AuditShard[], path: string): AuditShard | undefined {
  let [low, high] = [0, shards.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (compareText(shards[middle]?.first ?? "", path) <= 0) low = middle;
    else high = middle - 1;
  }
  return shards[low];
}

type Identity = Pick<Audit, "id" | "createdAt" | "repository" | "track" | "head" | "headTree">;

/** An audit before anything is read: unchanged shards stand, and every earlier finding persists. */
export function beginAudit(identity: Identity, plan: AuditPlan, previous: Audit | null, fresh: boolean): Audit {
  const before = new Map(previous?.shards.map((shard) => [shard.key, shard]));
  return {
    ...{ ...identity, model: plan.model.id, outcome: "incomplete", verdict: null, justification: "" },
    ...{ gaps: [], notices: plan.notices, usage: NO_USAGE, dismiss: plan.dismiss },
    reviewers: plan.roster.map(({ name, tier }) => ({ name, tier, status: "reviewed", reason: null })),
    shards: plan.shards.map(({ key, first, files }) => ({
      ...{ key, first, files },
      readAtMs: (before.get(key) ?? covering(previous?.shards ?? [], first))?.readAtMs ?? 0,
      current: !fresh && (before.get(key)?.current ?? false),
    })),
    sightings: (previous?.sightings ?? [])
      .filter(({ finding }) => finding.status === "open")
      .map(({ finding, shard, origin }) => ({
        finding: { ...finding, audit: "persisting" },
        // A shard that is to be read again has to report its findings again.
        shard: !fresh && before.get(shard)?.current ? shard : "",
        origin,
      })),
    lastId: previous?.lastId ?? 0,
    trend: previous?.trend ?? [],
  };
}

/** The shards to read, starting with those that have waited longest. */
export const dueShards = ({ shards }: Audit): AuditShard[] =>
  shards.filter(({ current }) => !current).sort((a, b) => a.readAtMs - b.readAtMs);

export function addGaps(audit: Audit, gaps: readonly Gap[]): void {
  const all = uniqueBy([...audit.gaps, ...gaps], ({ reason }) => reason);
  audit.gaps = all.length > MOST_GAPS ? uniqueBy(all, ({ cause }) => cause) : all;
}

/** Takes in one shard's review. A finding is the same as an earlier one when they share a fingerprint. */
export function recordShard(
  audit: Audit,
  shard: AuditShard,
  review: Pick<Judgement, "findings" | "gaps" | "reviewers">,
  nowMs: number,
): void {
  const known = new Map(
    audit.sightings.flatMap((each) => each.finding.claims.map(({ fingerprint }) => [fingerprint, each] as const)),
  );
  let room = review.findings.length > 0 ? LIMITS.findingsBytes - payloadBytes(audit.sightings) : 0;
  const gaps = [...review.gaps];
  const taken = new Set<Sighting>();
  for (const finding of review.findings) {
    const same = finding.claims
      .map(({ fingerprint }) => known.get(fingerprint))
      .find((each) => each && !taken.has(each));
    const origin = finding.inChange ? finding.file : shard.first;
    const state = { id: same?.finding.id ?? "", audit: same?.finding.audit ?? "new", related: [] };
    const sighting = { finding: { ...finding, ...state }, shard: shard.key, origin };
    room -= payloadBytes(sighting) - (same ? payloadBytes(same) : 0);
    if (same) taken.add(Object.assign(same, sighting));
    else if (room >= 0) audit.sightings.push(sighting);
    else
      gaps.push({
        cause: "too-large",
        reason: "The report has no room for more findings. Fix or exclude some, or audit fewer paths.",
      });
  }
  addGaps(audit, gaps);
  for (const { name, status, reason } of review.reviewers) {
    if (status === "failed")
      Object.assign(audit.reviewers.find((each) => each.name === name) ?? {}, { status, reason });
  }
  if (gaps.length === 0) Object.assign(shard, { current: true, readAtMs: nowMs });
}

/** The findings that count, open ones first and of those the new, and the claims that dismissals set aside. */
export function findingsIn({ sightings, dismiss }: Pick<Audit, "sightings" | "dismiss">): {
  findings: Finding[];
  dropped: Dropped[];
} {
  const dropped: Dropped[] = [];
  const findings = sightings.flatMap(({ finding }) => {
    const claims = finding.claims.filter((claim) => {
      const dismissal = dismissalOf(claim, dismiss);
      if (dismissal && finding.status === "open") dropped.push({ ...claim, reason: `Dismissed: ${dismissal.reason}` });
      return !dismissal;
    });
    const { id, status, resolution, audit } = finding;
    return claims.length > 0 ? { ...findingOf(id, claims), status, resolution, audit } : [];
  });
  const rank = ({ audit }: Finding) => ["new", "persisting", "resolved"].indexOf(audit ?? "new");
  return {
    findings: findings.sort((a, b) => rank(a) - rank(b) || bySeverity(a, b) || compareText(a.id, b.id)),
    dropped,
  };
}

export const coverageOf = ({ shards }: Pick<Audit, "shards">) => ({
  files: sum(shards.map(({ files }) => files)),
  filesRead: sum(shards.map(({ files, current }) => (current ? files : 0))),
  shards: shards.length,
  shardsRead: shards.filter(({ current }) => current).length,
});

/** Resolves what was read and not found again, numbers what is new, and judges the new findings alone. */
export function finishAudit(audit: Audit, failOn: Config["failOn"]): Audit {
  const keys = new Set(audit.shards.map(({ key }) => key));
  let { lastId } = audit;
  const byPlace = (a: Sighting, b: Sighting) =>
    compareText(a.finding.file, b.finding.file) ||
    a.finding.line - b.finding.line ||
    compareText(a.finding.title, b.finding.title);
  const sightings = audit.sightings.toSorted(byPlace).map((sighting): Sighting => {
    const { finding, shard, origin } = sighting;
    const gone = !keys.has(shard) && (covering(audit.shards, origin)?.current ?? true);
    const closed = {
      status: "resolved",
      audit: "resolved",
      resolution: "Its code was read again, and it was not found.",
    } as const;
    return { ...sighting, finding: { ...finding, id: finding.id || findingId(++lastId), ...(gone && closed) } };
  });

  const { findings } = findingsIn({ ...audit, sightings });
  const [added, persisting, resolved] = (["new", "persisting", "resolved"] as const).map((state) =>
    findings.filter(({ audit }) => audit === state),
  );
  const { files, filesRead } = coverageOf(audit);
  const complete = audit.shards.every(({ current }) => current);
  const { verdict, level } = tiered.verdict({ open: added ?? [], reviewers: [], complete });
  const counts = {
    new: added?.length ?? 0,
    open: (added?.length ?? 0) + (persisting?.length ?? 0),
    resolved: resolved?.length ?? 0,
  };
  return {
    ...{ ...audit, sightings, lastId, verdict },
    outcome: BLOCKING_LEVELS[failOn].includes(level) ? "blocked" : complete ? "passed" : "incomplete",
    justification: `${counts.new} new, ${counts.open - counts.new} persisting and ${counts.resolved} resolved. Only new findings count. Covered: ${filesRead.toLocaleString("en-US")} of ${count(files, "file")}.`,
    trend: [...audit.trend, { at: audit.createdAt, ...counts, costUsd: audit.usage.costUsd }].slice(-TREND_POINTS),
  };
}
