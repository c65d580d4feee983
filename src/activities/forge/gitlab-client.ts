import { Gitlab } from "@gitbeaker/core";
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
  return new Gitlab({ host: address, token, requesterFn });
}

/** Everyone's statuses on a commit, also those that a later one has replaced. */
export const gitlabStatuses = (api: Gitlab, project: string, commit: string) =>
  api.Commits.allStatuses(project, commit, { ...PAGING, all: true }).catch(ifStatus([404], []));
