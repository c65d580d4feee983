import { GateError } from "../../gate/errors.ts";
import type {
  Author,
  Comment,
  Host,
  InlineComment,
  Patch,
  Pull,
  Role,
  Status,
  Thread,
} from "../../gate/publishing/host.ts";
import type { Source } from "../git/ci.ts";

interface Issue {
  /** Says which issue this is, from one run to the next. */
  key: string;
  title: string;
  /** Markdown, of at most `HOST_LIMITS.bodyChars`. */
  body: string;
}

/** One repository on GitHub or GitLab. Lists are whole, however many pages they take. A failure is a `GateError`. */
export interface Forge {
  host: Host;
  pull(number: number): Promise<Pull>;
  /** The numbers of the open pull requests from there. */
  pullsFrom(source: Source): Promise<number[]>;
  comments(number: number): Promise<Comment[]>;
  threads(number: number): Promise<Thread[]>;
  patches(number: number): Promise<Patch[]>;
  /** Those that the gate's account has set, newest first. Their ids grow with time. */
  statuses(commit: string): Promise<(Status & { id: number })[]>;
  roleOf(author: Author): Promise<Role>;
  setStatus(commit: string, status: Status): Promise<void>;
  writeComment(number: number, comment: { id: number | null; body: string }): Promise<void>;
  /** Gives the comments whose positions the host refused. */
  startThreads(pull: Pull, comments: readonly InlineComment[]): Promise<InlineComment[]>;
  resolveThread(number: number, id: string): Promise<void>;
  /** Opens the issue, or brings it up to date and reopens it. Gives its address. */
  keepIssue(issue: Issue): Promise<string>;
}

/** Loads the host's client, and reads the repository and the token from the CI's variables. */
export async function openForge(host: Host, env: NodeJS.ProcessEnv): Promise<Forge> {
  function needed(names: string[], remedy: string): string {
    const value = names.map((name) => env[name]?.trim()).find(Boolean);
    if (value) return value;
    throw new GateError(`--publish ${host} needs ${names[0]}. ${remedy}`);
  }
  if (host === "github") {
    const settings = {
      repository: needed(["GITHUB_REPOSITORY"], "Run it in GitHub Actions, or set it to OWNER/NAME."),
      token: needed(["GITHUB_TOKEN", "GH_TOKEN"], "Give the step the job's token in that variable."),
      api: env.GITHUB_API_URL || "https://api.github.com",
    };
    return (await import("./github.ts")).github(settings);
  }
  const settings = {
    project: needed(["CI_MERGE_REQUEST_PROJECT_ID", "CI_PROJECT_ID"], "Run it in a merge request pipeline."),
    token: needed(["GITLAB_TOKEN"], "Set it to a project access token with the api scope: a job token cannot comment."),
    server: env.CI_SERVER_URL || "https://gitlab.com",
    pipeline: { id: Number(env.CI_PIPELINE_ID), commit: env.CI_COMMIT_SHA },
  };
  return (await import("./gitlab.ts")).gitlab(settings);
}
