// An override that was given with `decide` or in a web page, once the branch has moved on.
import { claimKey } from "../../gate/decisions/question.ts";
import type { EarlierOverride } from "../../gate/publishing/override.ts";
import type { Report } from "../../gate/review/report.ts";
import type { LedgerFacts } from "../../gate/review/run/loaded-history.ts";
import { isSamePatch } from "../change/same-patch.ts";
import { reviewIdPrefix } from "../ids.ts";
import type { OpenChange } from "./earlier-reviews.ts";
import { subjectsAfterRebase } from "./rebased-override.ts";

type Carried = Pick<LedgerFacts, "decided" | "override">;

/** Null if the change is the overridden one, on its own base or another. */
async function whyLapsed({ home, change, view }: OpenChange, { basis }: Report): Promise<string | null> {
  const { baseTree, headTree } = view.snapshot;
  if (basis.key === change.key) return null;
  if (basis.baseTree === baseTree && basis.headTree === headTree) return "the rules or the options are not the same";
  const isRebased = basis.baseTree !== baseTree && (await isSamePatch(home, view, basis));
  return isRebased ? null : "the patch is no longer the same";
}

/** Whether the overridden review is the branch's last, apart from those of this very tree. */
async function isLastVersion({ ledger, change, view }: OpenChange, id: string): Promise<boolean> {
  const reviews = (await ledger.reviews()).filter(({ track, narrowed }) => track === change.track && !narrowed);
  const later = reviews.slice(reviews.findLastIndex((each) => each.id === id) + 1);
  return later.every(({ headTree }) => headTree === view.snapshot.headTree);
}

/** Adds what the branch's last override covers in this change to `decided`, which is newest first. */
export async function carryLocalOverride(open: OpenChange, decided: LedgerFacts["decided"]): Promise<Carried> {
  const { change, ledger } = open;
  if (change.pullRequest || change.narrowing) return { decided };
  const prefix = reviewIdPrefix(change.repository, change.ledgerTrack);
  const last = decided.find(({ id, decision }) => decision?.choice === "override" && id.startsWith(prefix));
  if (!last?.decision || !last.subject) return { decided };
  const { id, decision, subject } = last;
  const report = await ledger.latest("review", { id });
  if (!report) return { decided };

  const why = await whyLapsed(open, report);
  const isRebased = why === null && report.basis.key !== change.key;
  // The findings are those that the question showed, whatever has been filed under its id since.
  const carried = (isRebased ? subjectsAfterRebase(change, report) : []).map(({ ground }) => ({
    id,
    decision,
    subject: { ground, claims: subject.claims },
  }));
  const override: EarlierOverride = {
    by: decision.by,
    at: decision.at,
    why,
    claims: subject.claims.map(claimKey),
  };
  return {
    decided: [...decided, ...carried],
    override: (await isLastVersion(open, id)) ? override : undefined,
  };
}
