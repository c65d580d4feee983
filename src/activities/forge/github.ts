import { GateError } from "../../gate/errors.ts";
import type { InlineComment, Thread } from "../../gate/publishing/host.ts";
import { count } from "../../gate/text.ts";
import { remembered } from "../remembered.ts";
import { ifStatus } from "./errors.ts";
import type { Forge } from "./forge.ts";
import { githubClient } from "./github-client.ts";
import { issueMarker } from "./markers.ts";

const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved comments(first: 1) { nodes { body viewerDidAuthor } } }
  } } }
}`;

interface ThreadPage {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: { id: string; isResolved: boolean; comments: { nodes: { body: string; viewerDidAuthor: boolean }[] } }[];
}

const RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }";

// The REST call for this is closed to the token of a job or an app.
const VIEWER = "query { viewer { databaseId } }";

function reviewComment({ position: { path, oldLine, newLine, above }, body }: InlineComment) {
  const [line, side] = newLine === null ? [oldLine ?? 0, "LEFT"] : [newLine, "RIGHT"];
  return { path, body, line, side, ...(above > 0 && { start_line: line - above, start_side: side }) };
}

export function github(settings: { api: string; token: string; repository: string }): Forge {
  const [owner, repo, ...more] = settings.repository.split("/");
  if (!owner || !repo || more.length > 0) throw new GateError("GITHUB_REPOSITORY must be OWNER/NAME.");
  const { rest, paginate, graphql } = githubClient(settings.api, settings.token);
  const here = { owner, repo };
  const all = { ...here, per_page: 100 };
  const account = remembered(async (query: string) => {
    return (await graphql<{ viewer: { databaseId: number } }>(query)).viewer.databaseId;
  });
  const self = () => account(VIEWER);

  return {
    host: "github",
    async pull(number) {
      const { html_url: url, state, head, base } = (await rest.pulls.get({ ...here, pull_number: number })).data;
      const { data: branch } = await rest.repos.getBranch({ ...here, branch: base.ref });
      const guarded = branch.protected || base.ref === base.repo.default_branch;
      return {
        ...{ number, url, open: state === "open", head: head.sha, branch: head.ref },
        target: { branch: base.ref, tip: branch.commit.sha, guarded },
        // A fork that has been deleted is null.
        needsApproval: head.repo?.id !== base.repo.id,
      };
    },
    async pullsFrom({ repository, branch, head: sha }) {
      const from = `${repository.split("/")[0]}:${branch}`;
      const pulls = await paginate(rest.pulls.list, { ...all, state: "open", head: from });
      return pulls.filter(({ head }) => head.sha === sha && head.repo?.full_name === repository).map((p) => p.number);
    },
    async comments(number) {
      const me = await self();
      const comments = await paginate(rest.issues.listComments, { ...all, issue_number: number });
      return comments.flatMap(({ id, body = "", user, created_at: createdAt, updated_at: updatedAt }) =>
        user ? { id, body, author: { id: user.id, name: user.login }, own: user.id === me, createdAt, updatedAt } : [],
      );
    },
    async threads(number) {
      const threads: Thread[] = [];
      let page: ThreadPage | undefined;
      do {
        type Answer = { repository: { pullRequest: { reviewThreads: ThreadPage } } };
        const after: string | null = page?.pageInfo.endCursor ?? null;
        page = (await graphql<Answer>(THREADS, { ...here, number, after })).repository.pullRequest.reviewThreads;
        for (const { id, isResolved: resolved, comments } of page.nodes) {
          const [first] = comments.nodes;
          if (first?.viewerDidAuthor) threads.push({ id, body: first.body, resolved });
        }
      } while (page.pageInfo.hasNextPage);
      return threads;
    },
    async patches(number) {
      const files = await paginate(rest.pulls.listFiles, { ...all, pull_number: number });
      return files.map(({ filename: path, previous_filename: oldPath = path, patch: text = "" }) => ({
        ...{ path, oldPath, text },
      }));
    },
    async statuses(ref) {
      const me = await self();
      const statuses = await paginate(rest.repos.listCommitStatusesForRef, { ...all, ref }).catch(
        ifStatus([404, 422], []),
      );
      return statuses
        .filter(({ creator }) => creator?.id === me)
        .map(({ id, context: name, state, description, target_url: url }) => ({
          ...{ id, name, passed: state === "success", description: description ?? "", url: url ?? "" },
        }));
    },
    async roleOf({ name: username }) {
      if (username.endsWith("[bot]")) return "bot";
      const answer = await rest.repos
        .getCollaboratorPermissionLevel({ ...here, username })
        .catch(ifStatus([404], null));
      if (answer?.data.user?.type === "Bot") return "bot";
      return ["admin", "write"].includes(answer?.data.permission ?? "") ? "writer" : "outsider";
    },
    async setStatus(sha, { name: context, passed, description, url }) {
      const state = passed ? "success" : "failure";
      await rest.repos.createCommitStatus({ ...here, sha, context, state, description, target_url: url });
    },
    async writeComment(number, { id, body }) {
      await (id === null
        ? rest.issues.createComment({ ...here, issue_number: number, body })
        : rest.issues.updateComment({ ...here, comment_id: id, body }));
    },
    startThreads: ({ number, head }, comments) =>
      rest.pulls
        .createReview({
          ...{ ...here, pull_number: number, commit_id: head, event: "COMMENT" },
          body: `${count(comments.length, "new finding")}. The verdict is in the gate's summary.`,
          comments: comments.map(reviewComment),
        })
        .then(() => [], ifStatus([422], [...comments])),
    async resolveThread(_, id) {
      await graphql(RESOLVE, { id });
    },
    async keepIssue({ key, title, body: text }) {
      const [me, marker] = [await self(), issueMarker(key)];
      const body = `${marker}\n\n${text}`;
      for await (const { data } of paginate.iterator(rest.issues.listForRepo, {
        ...all,
        state: "all",
        sort: "updated",
      })) {
        const issue = data.find((each) => each.user?.id === me && !each.pull_request && each.body?.startsWith(marker));
        if (!issue) continue;
        await rest.issues.update({ ...here, issue_number: issue.number, title, body, state: "open" });
        return issue.html_url;
      }
      return (await rest.issues.create({ ...here, title, body })).data.html_url;
    },
  };
}
