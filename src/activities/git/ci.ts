import { readFileSync } from "node:fs";
import * as z from "zod";
import { GateError, messageOf } from "../../gate/errors.ts";

/** The pull or merge request that a CI job runs for. */
export interface PullRequest {
  /** Null for a merge queue's batch that names none. */
  number: number | null;
  /** Names for the tip of the base, best first. */
  base: string[];
  head: string;
}

const Side = z.object({ sha: z.string().optional(), ref: z.string().optional() });

const GitHubEvent = z.object({
  number: z.int().optional(),
  pull_request: z.object({ number: z.int().optional(), base: Side, head: Side }).optional(),
  merge_group: z.object({ base_sha: z.string(), head_sha: z.string(), head_ref: z.string().default("") }).optional(),
});

const present = (...names: (string | undefined)[]) => names.filter((name): name is string => Boolean(name));
const numberIn = (text: string | undefined, pattern: RegExp) => Number(pattern.exec(text ?? "")?.[1]) || null;

function githubEvent(path: string | undefined): z.infer<typeof GitHubEvent> {
  try {
    return path ? GitHubEvent.parse(JSON.parse(readFileSync(path, "utf8"))) : {};
  } catch (error) {
    throw new GateError(
      `Cannot read the event in GITHUB_EVENT_PATH: ${messageOf(error)}. Name the change with --base.`,
    );
  }
}

function onGitHub(env: NodeJS.ProcessEnv): PullRequest | null {
  const { number, pull_request: pull, merge_group: group } = githubEvent(env.GITHUB_EVENT_PATH);
  if (group) return { number: numberIn(group.head_ref, /\/pr-(\d+)-/), base: [group.base_sha], head: group.head_sha };
  const branch = pull?.base.ref || env.GITHUB_BASE_REF;
  if (!pull && !branch) return null;
  return {
    number: pull?.number ?? number ?? numberIn(env.GITHUB_REF, /^refs\/pull\/(\d+)\//),
    base: present(branch && `origin/${branch}`, pull?.base.sha, branch),
    // Never the checkout in place of a missing head: under pull_request_target that is the base.
    head: pull?.head.sha ?? "HEAD",
  };
}

function onGitLab(env: NodeJS.ProcessEnv): PullRequest | null {
  const branch = env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  const base = present(
    env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA,
    branch && `origin/${branch}`,
    env.CI_MERGE_REQUEST_DIFF_BASE_SHA,
    branch,
  );
  if (base.length === 0) return null;
  const head = env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA || "HEAD";
  return { number: Number(env.CI_MERGE_REQUEST_IID) || null, base, head };
}

export const pullRequestOf = (env: NodeJS.ProcessEnv): PullRequest | null =>
  env.GITHUB_ACTIONS ? onGitHub(env) : onGitLab(env);
