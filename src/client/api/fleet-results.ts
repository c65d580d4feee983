// A review on a fleet goes on when its caller has gone. The caller leaves a note in its state folder, and the next
// command there files the result, so that the branch's ledger does not miss it.
import { readdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { digest } from "../../activities/digest.ts";
import { repositoryTag } from "../../activities/ids.ts";
import { record } from "../../activities/review/record.ts";
import { ifMissing, writeAtomic } from "../../activities/state/files.ts";
import { hasDied, THIS_PROCESS } from "../../activities/state/scratch.ts";
import type { LedgerFacts } from "../../gate/review/run/loaded-history.ts";
import type { PinnedChange } from "../../gate/review/run/pinned-change.ts";
import type { ReviewOutcome } from "../../workflows/messages.ts";
import type { Session } from "../session.ts";

/** A note is written just before its workflow is started. */
const STARTING_MS = 60_000;

/** What it takes to file a fleet's report here. */
interface Pending {
  change: PinnedChange;
  ledger: LedgerFacts;
}

interface Note extends Pending {
  /** The process that started the review. */
  caller: string;
}

/** A command looks only at the notes for the cluster that it uses, where alone it could find their workflows. */
function folderOf({ home, env }: Session, repository: string): string {
  const cluster = digest([env.TEMPORAL_ADDRESS || "", env.TEMPORAL_NAMESPACE || ""], 6);
  return join(home, "pending", `${repositoryTag(repository)}-${cluster}`);
}

/** Keeps a note of the change for as long as the workflow with this id has given no result. */
export async function whilePending<T>(session: Session, id: string, pending: Pending, run: () => Promise<T>) {
  const note = join(folderOf(session, pending.change.repository), `${id}.json`);
  await writeAtomic(note, JSON.stringify({ ...pending, caller: THIS_PROCESS } satisfies Note));
  const result = await run();
  await rm(note, { force: true });
  return result;
}

/** Copies a report that a fleet has recorded into this ledger. */
export async function fileFleetResult(session: Session, pending: Pending, { recorded }: ReviewOutcome): Promise<void> {
  const { change, ledger } = pending;
  await record(session, change, { ledger, pullRequest: null }, { kind: "fleet", recorded });
}

/** False if there is no telling yet how the review will end. */
async function collect(session: Session, id: string, pending: Pending, awaitedKey: string | null): Promise<boolean> {
  const { change } = pending;
  const temporal = await session.temporal();
  const { ifNotFound, lookAt } = await import("../../worker/waiting/state.ts");
  const { followRemote } = await import("../../worker/fleet/follow.ts");
  const handle = temporal.client.workflow.getHandle(id);
  const status = (await handle.describe().catch(ifNotFound))?.status.name;
  if (!status) return Date.now() - change.startedMs > STARTING_MS;
  if (status === "RUNNING" && change.key !== awaitedKey) return false;
  if (status !== "RUNNING" && status !== "COMPLETED") return true;

  const outcome = (await followRemote(temporal, handle, session.progress)) as ReviewOutcome;
  await fileFleetResult(session, pending, outcome);
  if (outcome.question) await lookAt(temporal, outcome.recorded.portable.report.id);
  return true;
}

/** A caller that is still running will file its own result. `next` needs it sooner only for the same branch or change. */
function isLeftToItsCaller({ change, caller }: Note, next: PinnedChange): boolean {
  const isRelated = change.track === next.track || change.key === next.key;
  return !isRelated && caller !== THIS_PROCESS && hasDied(caller) === false;
}

/**
 * Files the reviews that have ended since their callers went. `next` is the change that is about to be reviewed: a
 * review of that very change is waited for, and not paid again.
 */
export async function collectFleetResults(session: Session, repository: string, next?: PinnedChange): Promise<void> {
  const awaitedKey = next && !next.request.job.fresh ? next.key : null;
  const folder = folderOf(session, repository);
  const names = await readdir(folder).catch(ifMissing([]));
  for (const name of names.filter((each) => each.endsWith(".json"))) {
    const path = join(folder, name);
    try {
      const note: Note = JSON.parse(await readFile(path, "utf8"));
      if (next && isLeftToItsCaller(note, next)) continue;
      if (await collect(session, basename(name, ".json"), note, awaitedKey)) await rm(path, { force: true });
    } catch {
      // The note stays for the next command. This one reviews as if that review had not run.
      session.signal.throwIfAborted();
    }
  }
}
