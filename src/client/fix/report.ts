import { findCommits, type Repository } from "../../activities/git/repository.ts";
import { emptyTree } from "../../activities/git/store.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import { GateError } from "../../gate/errors.ts";
import type { Report } from "../../gate/report.ts";
import { compareText } from "../../gate/text.ts";

/** The report with this id, or else the last one that the user saw on this branch, which may be a narrowed one. */
export async function reportToFix(home: string, repository: Repository, id: string | undefined): Promise<Report> {
  const ledger = ledgerOf(home, repository.identity);
  if (id !== undefined) {
    const report = await ledger.latest("review", { id });
    if (report) return report;
    throw new GateError(`This repository has no report ${id}. Give a report's id, or a finding's, such as CR-001.`);
  }
  const track = repository.branch ?? (await findCommits(repository.git, ["HEAD"]))[0]?.id ?? emptyTree(repository);
  const shelves = [track, `${track} (narrowed)`];
  const reports = await Promise.all(shelves.map((shelf) => ledger.latest("review", { track: shelf })));
  const [latest] = reports.filter((each) => each !== null).sort((a, b) => compareText(b.createdAt, a.createdAt));
  if (latest) return latest;
  throw new GateError(`There is no review of ${track} yet. Run \`review-gate review\`, or give a report's id.`);
}
