import { createContext, runInContext } from "node:vm";
import { LIMITS } from "../gate/limits.ts";

/** Runs synchronous matching. The result is null if it takes too long. */
export function withinMatchingTime<T>(match: () => T): T | null {
  try {
    // Only code that runs in a context can be interrupted by a time limit.
    return runInContext("match()", createContext({ match }), { timeout: LIMITS.matchingMs });
  } catch {
    return null;
  }
}
