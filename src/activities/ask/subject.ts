// Finds the finding that a person asks about in the ledger, and pins again the snapshot that it was found in.
import type { ExplainTask } from "../../gate/ask/explanation.ts";
import { auditReportOf } from "../../gate/audit/report.ts";
import { GateError } from "../../gate/errors.ts";
import { knownPolicy } from "../../gate/policies/index.ts";
import type { Finding } from "../../gate/review/findings/finding.ts";
import { isOpen } from "../../gate/review/findings/merge.ts";
import type { Report } from "../../gate/review/report.ts";
import type { Snapshot } from "../../gate/review/snapshot.ts";
import { abridged } from "../../gate/text.ts";
import { wholeTree } from "../audit/activities.ts";
import { pushedSnapshot } from "../git/remote.ts";
import { snapshotWorkTree } from "../git/snapshot.ts";
import { ifUnreadable, listTree, storeAt } from "../git/store.ts";
import { currentReviews } from "../review/earlier-reviews.ts";
import { jobFor, type ModelOptions } from "../review/options.ts";
import { type Ledger, ledgerOf, type Query } from "../state/ledger.ts";
import type { Checkout } from "../workspace.ts";

const IDS_SHOWN = 20;

export interface StoredReport {
  report: Report;
  isAudit: boolean;
  /** The tree that its rules came from. */
  rulesTree: string;
}

async function storedReview(ledger: Ledger, id: string): Promise<StoredReport | null> {
  const entry = (await ledger.reviews()).findLast((each) => each.id === id);
  if (!entry) return null;
  const report = await ledger.review(entry);
  return { report, isAudit: false, rulesTree: entry.rulesTree ?? report.basis.baseTree };
}

async function storedAudit(ledger: Ledger, query: Query): Promise<StoredReport | null> {
  const audit = await ledger.latest("audit", query);
  return audit && { report: auditReportOf(audit), isAudit: true, rulesTree: audit.headTree };
}

/** The review or audit with this id. With none, the branch's latest review or, failing that, its latest audit. */
export async function reportToAskAbout(checkout: Checkout, id: string | undefined): Promise<StoredReport> {
  const repository = await checkout.repository();
  const ledger = ledgerOf(checkout.home, repository.identity);
  if (id !== undefined) {
    const named = (await storedReview(ledger, id)) ?? (await storedAudit(ledger, { id }));
    if (named) return named;
    throw new GateError(`This repository's ledger has no review or audit ${id}. Give the id that its report shows.`);
  }
  const { track, reviews } = await currentReviews(checkout);
  const latest = await (reviews[0] ? storedReview(ledger, reviews[0].id) : storedAudit(ledger, { track }));
  if (latest) return latest;
  throw new GateError(`There is no review of ${track} yet. Run \`review-gate review\`, or give a report's id.`);
}

/** A closed finding is refused, because its lines are those of an earlier snapshot. */
export function findingIn({ id: reportId, findings }: Report, typed: string): Finding {
  const finding = findings.find(({ id }) => id === typed.trim().toUpperCase());
  if (finding && isOpen(finding)) return finding;
  if (finding) {
    throw new GateError(`${finding.id} is ${finding.status} in ${reportId}. Name a report in which it is still open.`);
  }
  const open = findings.filter(isOpen).map(({ id }) => id);
  const choices = open.length > 0 ? `Ask about ${abridged(open, IDS_SHOWN)}.` : "It has no open finding.";
  throw new GateError(`${reportId} has no finding ${typed}. ${choices}`);
}

function comparisonOf({ report, isAudit }: StoredReport): Partial<Snapshot> & Pick<Snapshot, "baseTree" | "headTree"> {
  const { base, head, basis } = report;
  if (!isAudit) return { base, head, baseTree: basis.baseTree, headTree: basis.headTree };
  // With an empty slice, the whole tree is not read as one change.
  return { ...wholeTree({ id: head, tree: basis.headTree }), audit: { slice: [0, 0] } };
}

/** The report's snapshot under the rules of its review, whatever has become of the working tree since. */
export async function pinReport(
  checkout: Checkout,
  stored: StoredReport,
  options: ModelOptions,
): Promise<Pick<ExplainTask, "job" | "currentRulesTree">> {
  const { home, env } = checkout;
  const { report, rulesTree } = stored;
  const repository = await checkout.repository();
  const today = await snapshotWorkTree({ home, env, repository });

  const comparison = comparisonOf(stored);
  const store = storeAt(today.snapshot.store);
  const [files, ...others] = await Promise.all(
    [comparison.headTree, comparison.baseTree, rulesTree].map((id) => listTree(store, id).catch(ifUnreadable(null))),
  );
  if (!files || others.includes(null)) {
    throw new GateError(
      `The code that ${report.id} reviewed is no longer on this machine. Fetch its commits, or review the change again.`,
    );
  }

  const specs = report.specs.flatMap((path) => {
    const oid = files.get(path)?.oid;
    return oid ? [{ path, oid }] : [];
  });
  const local = {
    ...today,
    head: { id: report.head, tree: comparison.headTree },
    snapshot: { ...today.snapshot, ...comparison, specs },
  };
  const { snapshot } = options.remote ? await pushedSnapshot(repository, env, local) : local;
  const settings = { ...options, policy: knownPolicy(report.policy), model: options.model ?? report.model };
  return {
    job: jobFor(repository.identity, { ...snapshot, rulesTree }, settings),
    currentRulesTree: snapshot.rulesTree,
  };
}
