import { archiveAudit, wholeTree } from "../../activities/audit/activities.ts";
import { planAudit } from "../../activities/audit/plan.ts";
import { withExcerpts } from "../../activities/change/details.ts";
import type { View } from "../../activities/change/view.ts";
import { takeSnapshot } from "../../activities/git/snapshot.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import type { Audit } from "../../gate/audit.ts";
import { type AuditReport, auditReportOf } from "../../gate/audit-report.ts";
import { addGaps, beginAudit, covering, dueShards, finishAudit } from "../../gate/audit-rules.ts";
import { messageOf } from "../../gate/errors.ts";
import { estimate, roughTokens } from "../../gate/estimate.ts";
import type { Preview } from "../../gate/progress.ts";
import type { FileResult } from "../../gate/report.ts";
import type { Snapshot } from "../../gate/snapshot.ts";
import { isNamedAsBinary } from "../../gate/surface.ts";
import { abridged } from "../../gate/text.ts";
import type { AuditTerms } from "../../workflows/messages.ts";
import { jobFor, type ModelOptions } from "../review/options.ts";
import { NoWorkerError, remoteOf, sent } from "../review/remote.ts";
import type { Session } from "../session.ts";

export interface AuditOptions extends ModelOptions {
  paths?: string[];
  reviewer?: string[];
  head?: string;
}

/** An audit of some paths or by some reviewers is compared only with others like it. */
export function auditTrack(branch: string, paths: readonly string[], only: readonly string[] = []): string {
  const narrowing = [paths, only]
    .map((names) => abridged(names.toSorted(), 20))
    .filter(Boolean)
    .join("; ");
  return narrowing ? `${branch} (${narrowing})` : branch;
}

/** An audit is judged as the default policy judges, whichever the project reviews changes by. */
export function auditTerms(repository: string, branch: string, snapshot: Snapshot, options: AuditOptions) {
  const { runId, snapshot: _, ...job } = jobFor(repository, snapshot, { ...options, policy: "tiered" });
  const only = (options.reviewer ?? []).toSorted();
  const terms: AuditTerms = { repository, track: auditTrack(branch, snapshot.paths, only), job, only, schedule: null };
  return { runId, terms };
}

export async function prepareAudit(session: Session, options: AuditOptions) {
  const repository = await session.repository();
  const { head: ref = "HEAD", paths, rulesFrom } = options;
  const { snapshot: taken, ...selection } = await takeSnapshot(
    { ...session, repository },
    { base: ref, head: ref, paths, rulesFrom },
  );
  const remote = options.remote ? await remoteOf(session, taken, selection) : null;
  const snapshot = { ...(remote?.snapshot ?? taken), ...wholeTree(selection.head) };
  const detached = selection.track === selection.head.id;
  const { runId, terms } = auditTerms(repository.identity, detached ? "HEAD" : selection.track, snapshot, options);
  const job = { ...terms.job, runId, snapshot };
  const view = await session.views(job);
  const plan = await planAudit(view, job, terms.only);
  const previous = await ledgerOf(session.home, repository.identity).latest("audit", { track: terms.track });
  const identity = {
    id: runId,
    repository: terms.repository,
    track: terms.track,
    head: snapshot.head,
    headTree: snapshot.headTree,
  };
  const begun = beginAudit({ ...identity, createdAt: new Date().toISOString() }, plan, previous, job.fresh);
  const notices = selection.notices.map((notice) =>
    notice.startsWith("Uncommitted") ? "Uncommitted work was left out: an audit reads a commit." : notice,
  );
  return {
    view,
    terms,
    plan,
    previous,
    begun,
    notices,
    sent: remote ? sent(snapshot, remote) : snapshot,
    remote: remote !== null,
  };
}

type PreparedAudit = Awaited<ReturnType<typeof prepareAudit>>;

async function filesOf(view: View, { shards }: Audit): Promise<FileResult[]> {
  return (await view.sorted()).map(({ path, excluded }) => {
    const reason = excluded ?? (isNamedAsBinary(path) ? "binary" : null);
    if (reason) return { path, status: "excluded", reason };
    return covering(shards, path)?.current
      ? { path, status: "reviewed", reason }
      : { path, status: "unreviewed", reason: "its shard was not read" };
  });
}

export async function previewAudit({ view, terms, plan, begun, notices }: PreparedAudit): Promise<Preview> {
  const keys = new Set(dueShards(begun).map(({ key }) => key));
  const due = plan.shards.filter(({ key }) => keys.has(key));
  const shardBytes = due.map(({ bytes }) => bytes);
  const unchanged = `${plan.shards.length - due.length} of ${plan.shards.length} shards are unchanged, and cost nothing.`;
  return {
    ...{ scope: `audit of ${terms.track}`, policy: "tiered", model: plan.model.id, budgetUsd: plan.budgetUsd },
    reviewers: plan.roster.map(({ name, tier }) => ({ name, tier, status: "invoked", reason: null })),
    files: (await filesOf(view, begun)).map(({ path, status, reason }) =>
      status === "excluded" ? { path, status, reason } : { path, status: "included", reason: null },
    ),
    shards: due.map(({ files, bytes }) => ({ files, tokens: roughTokens(bytes) })),
    estimate: estimate(plan.roster.map((seat) => ({ ...seat, from: null, shardBytes, settles: [], earlier: null }))),
    notices: [...notices, ...plan.notices, unchanged],
  };
}

/** With every shard unchanged, there is nothing to run a workflow for. */
async function auditTree(
  session: Session,
  { terms, plan, previous, begun, sent: snapshot, remote }: PreparedAudit,
): Promise<Audit> {
  try {
    if (dueShards(begun).length > 0) {
      const how = { id: begun.id, summary: `Audit of ${terms.track}`, remote };
      return await (await session.temporal()).run("audit", { ...terms, subject: { snapshot }, previous }, how);
    }
  } catch (error) {
    addGaps(begun, [{ cause: error instanceof NoWorkerError ? "no-worker" : "temporal", reason: messageOf(error) }]);
  }
  return finishAudit(begun, plan.failOn);
}

export async function runAudit(
  session: Session,
  prepared: PreparedAudit,
): Promise<{ audit: Audit; report: AuditReport }> {
  const { view, notices } = prepared;
  const audit = await auditTree(session, prepared);
  await archiveAudit(session.home, audit);
  const report = auditReportOf(audit);
  const findings = await withExcerpts(view.slice([0, 0]), report.findings);
  return {
    audit,
    report: { ...report, findings, files: await filesOf(view, audit), notices: [...notices, ...report.notices] },
  };
}
