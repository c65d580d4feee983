import { maskSecrets } from "../../activities/checks/secrets.ts";
import type { Naming } from "../../activities/git/selection.ts";
import { LIMITS } from "../../gate/limits.ts";
import type { Snapshot } from "../../gate/snapshot.ts";
import { type Job, ORDINARY, type Overrides } from "../../gate/survey.ts";
import { runId } from "../ids.ts";

/** The options of everything that asks a model, named as the flags are. */
export interface ModelOptions extends Pick<Overrides, "policy" | "model" | "failOn"> {
  budget?: number;
  /** In milliseconds. */
  timeout?: number;
  rulesFrom?: string;
  focus?: string;
  fresh?: boolean;
  remote?: boolean;
}

export interface ReviewOptions extends ModelOptions, Naming {
  paths?: string[];
  reviewer?: string[];
  spec?: string[];
  gated?: boolean;
  checksOnly?: boolean;
  allowEmpty?: boolean;
  full?: boolean;
  check?: boolean;
  prove?: boolean;
  secondOpinion?: "with" | "after";
  selfAuthored?: boolean;
  /** The path of a review bundle. */
  bundle?: string;
  reqId?: string;
  /** Stay for a person's decision if it does not pass. */
  wait?: boolean;
  /** The path of a JSON report. */
  prior?: string;
  /** Neither is ever part of the change. */
  output?: string;
  runDir?: string;
}

export function jobFor(repository: string, snapshot: Snapshot, options: ModelOptions): Job {
  const { policy, model, failOn, budget: budgetUsd, focus = "", timeout = LIMITS.reviewerMs, fresh = false } = options;
  const overrides = Object.fromEntries(
    Object.entries({ policy, model, failOn, budgetUsd }).filter(([, value]) => value !== undefined),
  );
  return {
    runId: runId(repository),
    snapshot,
    overrides,
    circumstances: ORDINARY,
    focus: maskSecrets("", focus).text,
    timeoutMs: timeout,
    fresh,
  };
}
