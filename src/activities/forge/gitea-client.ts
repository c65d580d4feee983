import { ifStatus } from "./errors.ts";
import type { Connection } from "./forge.ts";
import { jsonIn, requester } from "./request.ts";
import { ownerAndName } from "./settings.ts";

const TOKEN_NEEDS = "the scopes write:repository, write:issue and read:user, and an account with write access";

/** The most that a server gives by default. It may be set to give fewer. */
const PAGE_SIZE = "50";

type Listed = { id: number } | { sha: string };

const keyOf = (item: Listed) => ("id" in item ? item.id : item.sha);

export const repositoryPath = (connection: Connection): string =>
  `/repos/${ownerAndName(connection).map(encodeURIComponent).join("/")}`;

export type GiteaClient = ReturnType<typeof giteaClient>;

/** Paths start after `/api/v1`. */
export function giteaClient({ address, token, fetch }: Connection) {
  const caller = {
    host: "Gitea",
    token,
    needs: TOKEN_NEEDS,
  };
  const request = requester(fetch, caller);
  const headers = {
    authorization: `token ${token}`,
    "content-type": "application/json",
  };
  const send = (method: string, path: string, body?: object) =>
    request(`${address}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });

  return {
    text: async (path: string): Promise<string> => (await send("GET", path)).text,
    get: async <T>(path: string): Promise<T> => jsonIn(await send("GET", path), caller),
    post: async <T>(path: string, body: object): Promise<T> => jsonIn(await send("POST", path, body), caller),
    patch: async <T>(path: string, body: object): Promise<T> => jsonIn(await send("PATCH", path, body), caller),
    /** For a request whose response's status says something. */
    send: async <T>(method: string, path: string, body: object): Promise<{ status: number; data: T }> => {
      const response = await send(method, path, body);
      return { status: response.status, data: jsonIn(response, caller) };
    },

    /** Reads until a page brings nothing new. Some lists have no Link header, and some come whole on every page. */
    async list<T extends Listed>(path: string, query: Record<string, string> = {}): Promise<T[]> {
      const items = new Map<number | string, T>();
      for (let page = 1; ; page++) {
        const search = new URLSearchParams({ ...query, limit: PAGE_SIZE, page: String(page) });
        const listed: T[] | null = jsonIn(await send("GET", `${path}?${search}`), caller);
        const unseen = (listed ?? []).filter((item) => !items.has(keyOf(item)));
        if (unseen.length === 0) return [...items.values()];
        for (const item of unseen) items.set(keyOf(item), item);
      }
    },
  };
}

interface CommitStatus {
  /** It counts from 1 on each commit. */
  id: number;
  creator: { id: number } | null;
  context: string;
  status: string;
  description: string;
  target_url: string;
  created_at: string;
}

/** Everyone's statuses on a commit. */
export function giteaStatuses(api: GiteaClient, repo: string, commit: string): Promise<CommitStatus[]> {
  // The default order is by the second, which leaves it to chance what is on which page.
  const listing = api.list<CommitStatus>(`${repo}/statuses/${commit}`, { sort: "leastindex" });
  return listing.catch(ifStatus([404], []));
}
