import type { Connection } from "../forge/forge.ts";
import { githubClient, githubStatuses } from "../forge/github-client.ts";
import { ownerAndName } from "../forge/settings.ts";
import { type Listing, numberAt } from "./listing.ts";

export function githubListing(connection: Connection): Listing {
  const [owner, repo] = ownerAndName(connection);
  const octokit = githubClient(connection);
  const { rest, paginate } = octokit;
  const listInRepo = { owner, repo, per_page: 100 };
  return {
    async comments(since) {
      const comments = await paginate(rest.issues.listCommentsForRepo, { ...listInRepo, since });
      return comments.flatMap(({ issue_url: url, body = "", user }) => {
        if (!user) return [];
        return {
          number: numberAt(url),
          body,
          author: { id: user.id, name: user.login },
        };
      });
    },

    async statuses(ref) {
      const statuses = await githubStatuses(octokit, { owner, repo }, ref);
      return statuses.map(({ creator, target_url: url }) => ({ authorId: creator?.id, url: url ?? "" }));
    },
  };
}
