import {
  Branches,
  Commits,
  GroupMembers,
  Issues,
  MergeRequestDiscussions,
  MergeRequestNoteAwardEmojis,
  MergeRequestNotes,
  MergeRequests,
  ProjectMembers,
  Users,
} from "@gitbeaker/core";
import { createRequesterFn, type RequestOptions } from "@gitbeaker/requester-utils";
import { ifStatus } from "./errors.ts";
import type { Connection } from "./forge.ts";
import { jsonIn, requester } from "./request.ts";

const TOKEN_NEEDS = "the api scope and the Developer role";

export const PAGING = { perPage: 100 };

/**
 * A GitLab client with a requester of its own. Gitbeaker's gives up on a rate limit within a second, whatever
 * Retry-After says, and repeats a POST after a 502, which may have gone through.
 */
export function gitlabClient({ address, token, fetch }: Connection) {
  const caller = {
    host: "GitLab",
    token,
    needs: TOKEN_NEEDS,
  };
  const request = requester(fetch, caller);

  async function send(
    endpoint: string,
    { prefixUrl = "", searchParams = "", method, headers, body }: RequestOptions = {},
  ) {
    const query = searchParams ? `?${searchParams}` : "";
    const url = `${prefixUrl.replace(/\/+$/, "")}/${endpoint}${query}`;
    const response = await request(url, { method, headers, body });
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body: jsonIn(response, caller),
    };
  }
  const requesterFn = createRequesterFn(async (_, options) => options, send);
  const options = { host: address, token, requesterFn };
  // Gitbeaker's `Gitlab` class would build, and bundle, each of its two hundred resources.
  return {
    Branches: new Branches(options),
    Commits: new Commits(options),
    GroupMembers: new GroupMembers(options),
    Issues: new Issues(options),
    MergeRequestDiscussions: new MergeRequestDiscussions(options),
    MergeRequestNoteAwardEmojis: new MergeRequestNoteAwardEmojis(options),
    MergeRequestNotes: new MergeRequestNotes(options),
    MergeRequests: new MergeRequests(options),
    ProjectMembers: new ProjectMembers(options),
    Users: new Users(options),
  };
}

export type GitlabClient = ReturnType<typeof gitlabClient>;

/** Everyone's statuses on a commit, also those that a later one has replaced. */
export const gitlabStatuses = (api: GitlabClient, project: string, commit: string) =>
  api.Commits.allStatuses(project, commit, { ...PAGING, all: true }).catch(ifStatus([404], []));
