import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { View } from "../../activities/change/view.ts";
import { digest } from "../../activities/digest.ts";
import { textOf } from "../../activities/documents.ts";
import type { Repository } from "../../activities/git/repository.ts";
import type { Selection } from "../../activities/git/selection.ts";
import { takeSnapshot } from "../../activities/git/snapshot.ts";
import { type Ledger, ledgerOf } from "../../activities/state/ledger.ts";
import { rulesDigest } from "../../activities/survey.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import { Report } from "../../gate/report.ts";
import type { Job, Prior, ReviewRequest } from "../../gate/survey.ts";
import { abridged } from "../../gate/text.ts";
import type { Session } from "../session.ts";
import { jobFor, type ReviewOptions } from "./options.ts";
import { RECORD_FILES } from "./run-dir.ts";

/** A change that is pinned and whose rules are read, before anything is paid for. */
export interface Prepared extends Selection {
  options: ReviewOptions;
  repository: Repository;
  ledger: Ledger;
  job: Job;
  view: View;
  /** How it is narrowed, in words; null for a whole review. */
  narrowing: string | null;
  /** Where its reports are filed. A narrowed review is never the branch's prior. */
  shelf: string;
  /** A hash of everything that the result depends on, dismissals aside. */
  key: string;
}

function narrowingOf({ reviewer = [], checksOnly }: ReviewOptions, paths: readonly string[]): string | null {
  const limits = [abridged(paths), abridged(reviewer), checksOnly && "the checks that need no model"].filter(Boolean);
  return limits.length > 0 ? limits.join("; ") : null;
}

export async function prepare(session: Session, options: ReviewOptions): Promise<Prepared> {
  const { home, env } = session;
  const repository = await session.repository();
  const { runDir, output, spec: specs, reviewer = [], gated, checksOnly, allowEmpty } = options;
  const outputs = [output ?? [], runDir ? RECORD_FILES.map((name) => join(runDir, name)) : []].flat();
  const { snapshot, ...selection } = await takeSnapshot({ home, repository, env }, { ...options, specs, outputs });
  const job = jobFor(repository.identity, snapshot, options);
  const view = await session.views(job);
  const narrowing = narrowingOf(options, snapshot.paths);
  const { baseTree, headTree, paths } = snapshot;
  const manner = [reviewer.toSorted(), !!gated, !!checksOnly, !!allowEmpty, view.rules.config.failOn];
  return {
    ...{ ...selection, options, repository, job, view, narrowing },
    ledger: ledgerOf(home, repository.identity),
    shelf: narrowing ? `${selection.track} (narrowed)` : selection.track,
    key: digest([baseTree, headTree, paths, rulesDigest(view, job), session.provider.endpoint, manner]),
  };
}

async function readPrior(session: Session, typed: string): Promise<Report> {
  let report: Report;
  try {
    report = Report.parse(JSON.parse(textOf(await readFile(resolve(session.cwd, typed)))));
  } catch (error) {
    const why = error instanceof Error && error.name === "ZodError" ? "it is not a report" : messageOf(error);
    throw new GateError(`Cannot use --prior ${typed}: ${why}. Give the output of \`review --format json\`.`);
  }
  if (report.narrowed) throw new GateError(`${typed} is of a narrowed review. Give --prior the report of a whole one.`);
  return report;
}

export async function requestFor(session: Session, { options, ledger, track, job }: Prepared): Promise<ReviewRequest> {
  const { reviewer = [], gated = false, checksOnly = false, allowEmpty = false, full = false, fresh } = options;
  const last = options.prior
    ? await readPrior(session, options.prior)
    : fresh || checksOnly
      ? null
      : await ledger.latest("review", { track });
  const prior: Prior | null = last && {
    ...{ pass: last.pass, reviewers: last.reviewers, dropped: last.dropped, basis: last.basis },
    findings: last.findings.map(({ excerpt: _, ...finding }) => finding),
  };
  const dismissed = new Map<string, string>();
  for await (const question of ledger.find("question", { track })) {
    for (const { fingerprints, reason, by } of question.dismissed)
      for (const each of fingerprints) dismissed.set(each, `${reason} (${by})`);
  }
  return {
    ...{ job, only: reviewer, gated, checksOnly, allowEmpty, full, prior },
    dismissed: [...dismissed].sort().map(([fingerprint, reason]) => ({ fingerprint, reason })),
  };
}
