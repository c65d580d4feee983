// Another branch may have had other rules on who can decide. So before a review adopts one of its dismissals, the
// review's own rules are applied to that.
import type { Config } from "../../gate/config.ts";
import { isNamedApprover } from "../../gate/decisions/approvers.ts";
import { isAuditAnswersTrack, isUnguardedTrack } from "../ids.ts";
import type { FiledDismissal } from "../state/dismissal-index.ts";

export interface AdoptingReview extends Pick<Config, "approvers" | "selfOverride"> {
  track: string;
  /** It is a pull request's review or a fleet's, which others rely on. A review in a checkout binds nobody. */
  isBinding: boolean;
}

export function mayAdopt(
  adopting: AdoptingReview,
  { track, by, isComment }: Pick<FiledDismissal, "track" | "by" | "isComment">,
): boolean {
  const { approvers, selfOverride, isBinding } = adopting;
  if (isUnguardedTrack(track) && !isUnguardedTrack(adopting.track)) return false;
  // Nothing records whose code an audit's finding was in, or who will open a pull request with it.
  if (!selfOverride && (isBinding || isAuditAnswersTrack(track))) return false;
  if (!isBinding || approvers.length === 0) return true;
  return isComment && isNamedApprover(approvers, by);
}
