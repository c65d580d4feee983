import type { Dismissal } from "./config.ts";
import type { Claim } from "./finding.ts";

/** A claim with no anchored quote matches none, or one dismissal could hide whatever else is said of that file. */
export const dismissalOf = (claim: Claim, dismissals: readonly Dismissal[]): Dismissal | undefined =>
  claim.anchored ? dismissals.find(({ fingerprint }) => fingerprint === claim.fingerprint) : undefined;
