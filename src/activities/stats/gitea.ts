import type { Connection } from "../forge/forge.ts";
import { giteaClient, giteaStatuses, repositoryPath } from "../forge/gitea-client.ts";
import { type Listing, numberAt } from "./listing.ts";

interface IssueComment {
  id: number;
  body: string;
  user: { id: number; login: string };
  /** Empty for a comment on an issue. */
  pull_request_url: string;
}

export function giteaListing(connection: Connection): Listing {
  const api = giteaClient(connection);
  const repo = repositoryPath(connection);
  return {
    async comments(since) {
      const comments = await api.list<IssueComment>(`${repo}/issues/comments`, since ? { since } : {});
      return comments
        .filter((comment) => comment.pull_request_url)
        .map(({ pull_request_url: url, body, user }) => ({
          number: numberAt(url),
          body,
          author: { id: user.id, name: user.login },
        }));
    },

    async statuses(commit) {
      const statuses = await giteaStatuses(api, repo, commit);
      return statuses.map(({ creator, target_url: url }) => ({ authorId: creator?.id, url }));
    },
  };
}
