import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { textOf } from "../../activities/documents.ts";
import { rulesDigest } from "../../activities/survey.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import { Report } from "../../gate/report.ts";
import type { Prior } from "../../gate/survey.ts";
import { RECORDERS } from "../../report/records/index.ts";
import type { Session } from "../session.ts";
import type { Prepared } from "./prepare.ts";

const priorOf = ({ pass, reviewers, dropped, basis, findings }: Report): Prior => ({
  ...{ pass, reviewers, dropped, basis },
  findings: findings.map(({ excerpt: _, ...finding }) => finding),
});

async function readPrior(
  session: Session,
  { view, job, key, track, options }: Prepared,
  typed: string,
): Promise<Prior> {
  const unusable = (why: string) =>
    new GateError(`Cannot use --prior ${typed}: ${why}. Give the JSON report of a whole review.`);
  const json: unknown = await readFile(resolve(session.cwd, typed))
    .then((bytes) => JSON.parse(textOf(bytes)))
    .catch((error) => Promise.reject(unusable(messageOf(error))));
  const report = Report.safeParse(json).data;
  if (report?.narrowed) throw unusable("it is of a narrowed review");
  if (report) return priorOf(report);

  // A policy's own verdict file names no tree: it is taken to have judged the base.
  const { baseTree } = job.snapshot;
  const basis = Report.shape.basis.parse({
    key,
    track,
    baseTree,
    headTree: baseTree,
    rules: rulesDigest(view, job),
    lastId: 0,
    planner: null,
    dormant: [],
  });
  const prior = RECORDERS[view.rules.config.policy].priorFrom?.(json, basis);
  if (!prior) throw unusable("it is not a report");
  if (!options.base) throw new GateError(`With --prior ${typed}, name the commit that it judged with --base.`);
  return prior;
}

/** The last whole review of the branch, from `--prior` or the ledger. */
export async function findPrior(session: Session, prepared: Prepared): Promise<Prior | null> {
  const { options, ledger, track } = prepared;
  const last = options.prior || options.fresh || options.checksOnly ? null : await ledger.latest("review", { track });
  const prior = options.prior ? await readPrior(session, prepared, options.prior) : last && priorOf(last);
  if (options.check && !prior?.reviewers.some(({ status }) => status === "reviewed")) {
    const why = prior ? "the prior review itself read nothing" : `there is no prior review of ${track}`;
    throw new GateError(`--check needs an earlier pass, and ${why}. Review it in full first, or give --prior.`);
  }
  return prior;
}
