import { touchedAreas } from "../../gate/areas/summary.ts";
import { FOR_AREAS_ONLY } from "../../gate/areas/words.ts";
import type { Audit } from "../../gate/audit/audit.ts";
import { covering, dueShards, rosterOfShard } from "../../gate/audit/shards.ts";
import { estimate, roughTokens, totalOf } from "../../gate/cost/estimate.ts";
import { isJoint, unassigned } from "../../gate/review/assignments.ts";
import type { Preview } from "../../gate/review/progress.ts";
import type { FileResult } from "../../gate/review/report.ts";
import type { View } from "../change/view.ts";
import { listGuides } from "../rules/guides/listing.ts";
import { exclusionOf, guidesOfShards } from "./plan.ts";
import type { PreparedAudit } from "./prepare.ts";

/** Every file of the tree, and whether the audit has read it as it now is. */
export async function auditedFiles(view: View, { shards }: Audit): Promise<FileResult[]> {
  const files = await view.classified();
  return files.map((file) => {
    const { path } = file;
    const reason = exclusionOf(file);
    if (reason) return { path, status: "excluded", reason };
    if (covering(shards, path)?.current) return { path, status: "reviewed", reason };
    return { path, status: "unreviewed", reason: "its shard was not read" };
  });
}

/** What an audit would do, with no model and no server. */
export async function previewAudit({ view, settings, plan, begun, notices }: PreparedAudit): Promise<Preview> {
  const dueKeys = new Set(dueShards(begun).map(({ key }) => key));
  const due = plan.shards.filter(({ key }) => dueKeys.has(key));
  const sorted = await view.classified();
  const estimates = due.map(({ bytes, slice, needs }) => {
    const sensitive = sorted.slice(...slice).some(({ risks }) => risks.some((risk) => risk.sensitive));
    const assignments = rosterOfShard(plan, { needs }).map((reviewer) => ({
      ...unassigned(reviewer, plan.model),
      joint: isJoint(reviewer, { policy: "tiered", depth: needs?.depth ?? plan.depth }, { sensitive }),
      shardBytes: [bytes],
    }));
    return estimate(assignments);
  });
  const files = await auditedFiles(view, begun);
  const unchanged = `${plan.shards.length - due.length} of ${plan.shards.length} shards are unchanged, and cost nothing.`;
  return {
    scope: `audit of ${settings.track}`,
    policy: "tiered",
    model: plan.model.id,
    budgetUsd: plan.budgetUsd,
    reviewers: plan.roster.map(({ name, tier, areasOnly }) => ({
      name,
      tier,
      status: "invoked",
      reason: areasOnly ? FOR_AREAS_ONLY : null,
    })),
    areas: touchedAreas(view.rules.config, (await view.areas()).files),
    files: files.map(({ path, status, reason }) =>
      status === "excluded" ? { path, status, reason } : { path, status: "included", reason: null },
    ),
    shards: due.map((shard) => ({ files: shard.files, tokens: roughTokens(shard.bytes) })),
    ...listGuides(view.rules, await view.tree(view.snapshot.rulesTree), guidesOfShards(view, sorted, due)),
    estimate: totalOf(estimates),
    notices: [...notices, ...plan.notices, unchanged],
  };
}
