// The step that finds out what is already known of a change, and so whether any reviewer has to be asked.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { GateError } from "../../gate/errors.ts";
import { LIMITS } from "../../gate/limits.ts";
import { payloadBytes } from "../../gate/payload.ts";
import type { Origin } from "../../gate/review/history.ts";
import type { Report } from "../../gate/review/report.ts";
import { mayReuse, reuse } from "../../gate/review/reuse.ts";
import { type History, type ReportSource, requestFor } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { Prior } from "../../gate/review/survey.ts";
import { judgeWithoutModel, needsModel } from "../../gate/review/without-model.ts";
import { digest } from "../digest.ts";
import { branchHistoryOf, NO_BRANCH_HISTORY } from "../git/ancestry.ts";
import { ledgerOf } from "../state/ledger.ts";
import { isCheckout, type Workspace } from "../workspace.ts";
import { thisRun } from "./assemble.ts";
import { questionFacts } from "./decisions.ts";
import { dismissalsOn } from "./dismissals.ts";
import { type OpenChange, tracksOf } from "./earlier-reviews.ts";
import { identityOf } from "./identity.ts";
import { carryLocalOverride } from "./local-override.ts";
import { findPrior } from "./prior.ts";
import { type OpenQuestions, questionsUnreachable } from "./questions.ts";
import { sharedDismissals } from "./shared-dismissals.ts";

export async function openChange(workspace: Workspace, change: PinnedChange): Promise<OpenChange> {
  const { track, tip, start } = change;
  const view = await workspace.views(change.request.job);
  const repository = isCheckout(workspace) ? await workspace.repository() : null;
  const git = repository?.git ?? view.store.git;
  // No reflog tells where a pull request has been, and a fleet's mirror has none at all.
  const past = repository && !change.pullRequest ? await branchHistoryOf(repository, track) : NO_BRANCH_HISTORY;
  return {
    change,
    home: workspace.home,
    view,
    root: repository?.root ?? null,
    branch: { track, tip, start, git, past },
    ledger: ledgerOf(workspace.home, change.repository),
  };
}

export async function refuseIfEmpty({ view, change }: OpenChange): Promise<void> {
  if (change.request.allowEmpty || (await view.change(null)).files.length > 0) return;
  const where = view.snapshot.paths.length > 0 ? `${change.scope}, under the paths given` : change.scope;
  const sentences = [
    `Nothing to review: no file differs in ${where}.`,
    ...change.notices,
    "Name a change with --base, or pass --allow-empty.",
  ];
  throw new GateError(sentences.join(" "));
}

async function originOf({ ledger, change }: OpenChange): Promise<Origin> {
  const reviews = await ledger.reviews();
  return {
    commit: change.tip,
    reach: change.reach,
    omitsUncommitted: change.omitsUncommitted,
    seenMs: reviews.at(-1)?.filedMs ?? 0,
    startedMs: change.startedMs,
    rulesTree: change.request.job.snapshot.rulesTree,
  };
}

function findingsOfSamePart({ change, view, root }: OpenChange, prior: Prior | null): string[] {
  const isPartial = change.reach !== "branch" || change.omitsUncommitted;
  if (!isPartial || prior?.basis.baseTree !== view.snapshot.baseTree) return [];
  const isOnDisk = (file: string) => root !== null && existsSync(join(root, file));
  return [...prior.findings, ...prior.basis.dormant].filter(({ file }) => !isOnDisk(file)).map(({ id }) => id);
}

/** The result of this very change, if it has been completely reviewed before. */
async function storedResult(
  { change, ledger }: OpenChange,
  key: string,
  prior: Prior | null,
  last: Report | null,
): Promise<ReportSource | null> {
  const stored = await ledger.latest("review", { key });
  if (!stored || !mayReuse(stored, change.track, prior)) return null;
  if (change.request.full && stored.pass === "fix") return null;
  const report = { ...reuse(stored, change.track, change.narrowing ? null : prior), ...thisRun(change) };
  const { createdAt, usage } = stored;
  return {
    kind: "stored",
    portable: { report, hasDetails: true, unread: [] },
    firstRun: createdAt === last?.createdAt ? { createdAt, usage } : null,
  };
}

/** All that the ledger has to say. `givenPrior` is from `--prior`, which stands in for the ledger's reviews. */
export async function readLedger(open: OpenChange, givenPrior: Prior | null = null): Promise<History> {
  const { change, ledger, branch } = open;
  const { fresh } = change.request.job;
  const tracks = tracksOf(branch);
  const origin = await originOf(open);
  const questions = await questionFacts(ledger, tracks);
  const prior = await findPrior(open, givenPrior);
  const dismissed = [...(await dismissalsOn(ledger, tracks)), ...(await sharedDismissals(open))];
  const key = givenPrior ? null : digest([change.key, dismissed]);
  const last = fresh ? null : await ledger.latest("review", { track: change.ledgerTrack });
  return {
    prior,
    dismissed,
    survey: null,
    known: key && !fresh ? await storedResult(open, key, prior, last) : null,
    ledger: {
      origin,
      key,
      last: last && identityOf(last),
      tracks,
      findingsOfSamePart: findingsOfSamePart(open, prior),
      ...questions,
      ...(await carryLocalOverride(open, questions.decided)),
      asksQuestion: true,
      withdrawsQuestions: true,
      notices: [],
    },
    pullRequest: null,
  };
}

/** Files the answers that were given while no command ran. Gives a notice if they cannot be looked up. */
async function catchUp({ env }: Workspace, openQuestions: OpenQuestions, open: OpenChange): Promise<string[]> {
  const tracks = tracksOf(open.branch);
  const { openQuestions: ids } = await questionFacts(open.ledger, tracks);
  // On a shared cluster, other machines ask too.
  if (ids.length === 0 && !env.TEMPORAL_ADDRESS) return [];
  try {
    const questions = await openQuestions();
    await questions.catchUp(open.change.repository, tracks, ids);
    return [];
  } catch (error) {
    return [questionsUnreachable(error)];
  }
}

/** The history of a change, and its result too if that needs no model. With no `openQuestions`, no answer is looked up. */
export async function loadHistory(
  workspace: Workspace,
  openQuestions: OpenQuestions | null,
  open: OpenChange,
  givenPrior: Prior | null = null,
): Promise<History> {
  const notices = openQuestions ? await catchUp(workspace, openQuestions, open) : [];
  const history = await readLedger(open, givenPrior);
  history.ledger.notices.push(...notices);
  if (history.known) return history;

  await refuseIfEmpty(open);
  const request = requestFor(open.change, history);
  const survey = await workspace.surveys(request);
  if (needsModel(request, survey)) {
    const isSmall = payloadBytes(survey) < LIMITS.responseBytes / 2;
    return { ...history, survey: isSmall ? survey : null };
  }
  return { ...history, known: { kind: "judged", result: judgeWithoutModel(request, survey, () => null) } };
}
