import { chunk } from "es-toolkit/array/chunk";
import type { Connection } from "../forge/forge.ts";
import { gitlabClient, gitlabStatuses, PAGING } from "../forge/gitlab-client.ts";
import type { ListedComment, Listing } from "./listing.ts";

const REQUESTS_AT_ONCE = 4;

export function gitlabListing(connection: Connection): Listing {
  const api = gitlabClient(connection);
  const project = connection.repository;

  async function commentsOn(number: number): Promise<ListedComment[]> {
    const notes = await api.MergeRequestNotes.all(project, number, PAGING);
    return notes.map(({ body, author }) => ({
      number,
      body,
      author: { id: author.id, name: author.username },
    }));
  }

  return {
    // GitLab has no list of all the notes in a project.
    async comments(since) {
      const requests = await api.MergeRequests.all({ ...PAGING, projectId: project, updatedAfter: since });
      const commented = requests.filter((request) => request.user_notes_count !== 0);
      const comments: ListedComment[][] = [];
      for (const batch of chunk(commented, REQUESTS_AT_ONCE)) {
        comments.push(...(await Promise.all(batch.map(({ iid }) => commentsOn(iid)))));
      }
      return comments.flat();
    },

    async statuses(commit) {
      const statuses = await gitlabStatuses(api, project, commit);
      return statuses.map(({ author, target_url: url }) => ({ authorId: author?.id, url: url ?? "" }));
    },
  };
}
