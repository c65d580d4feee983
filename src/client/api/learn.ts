// Proposes rules from the dismissals so far. It edits only the work tree, and reviews take their rules from the base.
import { textOf } from "../../activities/documents.ts";
import { snapshotWorkTree } from "../../activities/git/snapshot.ts";
import { editGuide, GUIDE_FILE, openGuide, refuseIgnoredGuide } from "../../activities/learn/guide-file.ts";
import { dismissalsIn, lessonsFrom, type Tracked } from "../../activities/learn/lessons.ts";
import { ledgerOf } from "../../activities/state/ledger.ts";
import type { Learned } from "../../gate/learn/lessons.ts";
import type { Host } from "../../gate/publishing/host.ts";
import { hasRule, withRules } from "../../report/markdown/learned-rules.ts";
import type { Session } from "../session.ts";

export interface LearnOptions {
  dryRun?: boolean;
  /** Also read the dismissals that this host's pull requests remember. */
  from?: Host;
}

async function dismissalsOnHost(session: Session, host: Host): Promise<{ dismissals: Tracked[]; notices: string[] }> {
  const { memoriesOn } = await import("../../activities/stats/summaries.ts");
  const { memories, notices } = await memoriesOn(session, host, null);
  const dismissals = memories.flatMap(({ number, memory }) =>
    memory.dismissed.map((each) => ({ ...each, track: `#${number}` })),
  );
  return { dismissals, notices };
}

/** The work tree, under the rules of the default branch and under its own. */
async function openRules(session: Session) {
  const { home, env, views } = session;
  const repository = await session.repository();
  const { snapshot } = await snapshotWorkTree({ home, env, repository });
  return {
    merged: await views({ snapshot, overrides: {} }),
    onDisk: await views({ snapshot: { ...snapshot, rulesTree: snapshot.headTree }, overrides: {} }),
  };
}

export async function learn(session: Session, { dryRun = false, from }: LearnOptions): Promise<Learned> {
  const repository = await session.repository();
  const inLedger = await dismissalsIn(ledgerOf(session.home, repository.identity));
  const onHost = from ? await dismissalsOnHost(session, from) : { dismissals: [], notices: [] };
  const dismissals = [...inLedger, ...onHost.dismissals];
  const { merged, onDisk } = await openRules(session);
  const { lessons, skipped } = await lessonsFrom(session.views, [merged, onDisk], dismissals);
  if (!dryRun && lessons.length > 0) await refuseIgnoredGuide(repository);

  const file = openGuide(repository.root);
  const guide = file ? textOf(file.bytes) : "";
  // This branch may be older than a rule that has been merged.
  const guides = [guide, merged.rules.files.get(GUIDE_FILE) ?? ""];
  const added = lessons.filter((lesson) => !guides.some((text) => hasRule(text, lesson)));
  const written = !dryRun && added.length > 0;
  if (written) editGuide(repository.root, file, (text) => withRules(text, added).text);
  return {
    schema: 1,
    file: GUIDE_FILE,
    written,
    addition: withRules(guide, added).lines.join("\n"),
    added: added.map(({ key: _key, reviewers: _reviewers, ...shown }) => shown),
    known: lessons.length - added.length,
    skipped,
    notices: onHost.notices,
  };
}
