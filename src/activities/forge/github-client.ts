import { throttling } from "@octokit/plugin-throttling";
import { Octokit } from "@octokit/rest";
import { ForgeError, ifStatus, RETRY_LIMITS } from "./errors.ts";
import type { Connection } from "./forge.ts";

const TOKEN_NEEDS = "write permission for statuses and pull-requests (a fork's pull_request job has a read-only token)";

const quiet = () => {};
const shouldRetry = (seconds: number, _request: unknown, _client: unknown, retries: number) =>
  seconds <= RETRY_LIMITS.seconds && retries < RETRY_LIMITS.retries;

/** It paces writes as GitHub asks. Only a rate limit is retried: any other failed write may have gone through. */
export function githubClient({ address, token, fetch }: Connection): Octokit {
  const ThrottledOctokit = Octokit.plugin(throttling);
  const octokit = new ThrottledOctokit({
    auth: token,
    baseUrl: address,
    userAgent: "review-gate",
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    throttle: { onRateLimit: shouldRetry, onSecondaryRateLimit: shouldRetry },
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.timeout(RETRY_LIMITS.requestMs) }),
    },
  });
  octokit.hook.wrap("request", async (request, options) => {
    const failure = (cause: unknown, status?: number) =>
      new ForgeError(cause, { host: "GitHub", token, needs: TOKEN_NEEDS }, status);
    const response = await Promise.resolve(request(options)).catch((error) => {
      throw failure(error, error.response?.status);
    });
    // A failed GraphQL request has the status 200, and its errors in the body.
    const [refusal] = response.data?.errors ?? [];
    if (refusal) throw failure(refusal.message, refusal.type === "FORBIDDEN" ? 403 : undefined);
    return response;
  });
  return octokit;
}

/** Everyone's statuses on a commit, newest first. A commit that the host does not know has none. */
export const githubStatuses = ({ rest, paginate }: Octokit, inRepo: { owner: string; repo: string }, ref: string) =>
  paginate(rest.repos.listCommitStatusesForRef, { ...inRepo, ref, per_page: 100 }).catch(ifStatus([404, 422], []));
