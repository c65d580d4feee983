// Gitea, and Forgejo, which has kept its API.
import { stateOf } from "../../gate/publishing/status.ts";
import { remembered } from "../remembered.ts";
import { commentFrom } from "./comment.ts";
import type { Connection, Forge } from "./forge.ts";
import { type Branch, giteaPeople, isGuarded } from "./gitea-access.ts";
import { giteaClient, giteaStatuses, repositoryPath } from "./gitea-client.ts";
import { giteaThreads } from "./gitea-threads.ts";
import { issueMarker } from "./markers.ts";
import { patchesIn } from "./patches.ts";

interface User {
  id: number;
  login: string;
}

interface Side {
  ref: string;
  sha: string;
  repo_id: number;
}

interface PullRequest {
  html_url: string;
  state: string;
  /** Its title starts with a prefix such as `WIP:`. */
  draft?: boolean;
  user: User | null;
  head: Side;
  base: Side & { repo: { default_branch: string } };
}

interface IssueComment {
  id: number;
  body: string;
  user: User;
  /** The name on another host, if the comment was imported. It then stands under the account that imported it. */
  original_author: string;
  created_at: string;
  updated_at: string;
}

interface Issue {
  id: number;
  number: number;
  user: User;
  body: string;
  html_url: string;
}

export function gitea(connection: Connection): Forge {
  const api = giteaClient(connection);
  const repo = repositoryPath(connection);
  const ownUser = remembered(() => api.get<User>("/user"));
  const account = async () => (await ownUser()).id;

  return {
    host: "gitea",
    account,
    ...giteaThreads(api, repo, account),
    ...giteaPeople(api, repo, account),

    async pull(number) {
      const { html_url: url, state, draft, user, head, base } = await api.get<PullRequest>(`${repo}/pulls/${number}`);
      const target = await api.get<Branch>(`${repo}/branches/${encodeURIComponent(base.ref)}`);
      // Anyone who can read a repository can open a pull request in it by pushing to refs/for/. That has no branch.
      const hasBranch = !head.ref.startsWith("refs/pull/");
      return {
        number,
        url,
        open: state === "open",
        draft: draft === true,
        openedBy: user?.id ?? null,
        head: head.sha,
        branch: head.ref,
        target: {
          branch: base.ref,
          tip: target.commit.id,
          guarded: base.ref === base.repo.default_branch || isGuarded(target),
        },
        needsApproval: head.repo_id !== base.repo_id || !hasBranch,
      };
    },

    async comments(number) {
      const ownId = await account();
      // This list has no pages.
      const comments = await api.get<IssueComment[]>(`${repo}/issues/${number}/comments`);
      return comments.filter((comment) => !comment.original_author).flatMap((comment) => commentFrom(comment, ownId));
    },

    patches: async (number) => patchesIn(await api.text(`${repo}/pulls/${number}.diff`)),

    async statuses(commit) {
      const ownId = await account();
      const statuses = await giteaStatuses(api, repo, commit);
      return statuses
        .filter(({ creator }) => creator?.id === ownId)
        .sort((a, b) => b.id - a.id)
        .map((status) => ({
          order: Date.parse(status.created_at),
          name: status.context,
          passed: status.status === "success",
          pending: status.status === "pending",
          description: status.description,
          url: status.target_url,
        }));
    },

    async setStatus(_, commit, status) {
      const { name, description, url } = status;
      await api.post(`${repo}/statuses/${commit}`, {
        context: name,
        state: stateOf(status),
        description,
        target_url: url,
      });
    },

    async writeComment(number, { id, body }) {
      if (id === null) await api.post(`${repo}/issues/${number}/comments`, { body });
      else await api.patch(`${repo}/issues/comments/${id}`, { body });
    },

    async keepIssue({ key, title, body: text }) {
      const { id: ownId, login } = await ownUser();
      const marker = issueMarker(key);
      const body = `${marker}\n\n${text}`;
      const issues = await api.list<Issue>(`${repo}/issues`, { type: "issues", state: "all", created_by: login });
      const existing = issues.find((issue) => issue.user.id === ownId && issue.body.startsWith(marker));
      const kept = existing
        ? await api.patch<Issue>(`${repo}/issues/${existing.number}`, { title, body, state: "open" })
        : await api.post<Issue>(`${repo}/issues`, { title, body });
      return kept.html_url;
    },
  };
}
