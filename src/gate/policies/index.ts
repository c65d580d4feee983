import type { Policy } from "./policy.ts";
import { tiered } from "./tiered.ts";

export const POLICY_NAMES = ["tiered"] as const;

export const POLICIES: Record<(typeof POLICY_NAMES)[number], Policy> = { tiered };

/** The policy that a report names. One from a later release is shown in the default's words. */
export const policyNamed = (name: string): Policy => POLICIES[POLICY_NAMES.find((each) => each === name) ?? "tiered"];
