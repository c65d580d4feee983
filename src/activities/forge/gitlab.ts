import type { Pipeline } from "../../gate/publishing/event.ts";
import { remembered } from "../remembered.ts";
import { ifStatus } from "./errors.ts";
import type { Connection, Forge } from "./forge.ts";
import { gitlabClient, gitlabStatuses, PAGING } from "./gitlab-client.ts";
import { gitlabPeople } from "./gitlab-people.ts";
import { onOwnRef, type Place, placeFromOutside } from "./gitlab-status.ts";
import { commentOf, gitlabThreads, isOnDiff } from "./gitlab-threads.ts";
import { issueMarker } from "./markers.ts";

/** Older servers answer 500 to a larger page of diffs than 30. */
const DIFF_PAGING = { perPage: 20 };

/** `pipeline` is that of the job, if GitLab runs it. */
export function gitlab(connection: Connection, pipeline: Pipeline | undefined): Forge {
  const api = gitlabClient(connection);
  const project = connection.repository;
  const ownAccountId = remembered(async () => (await api.Users.showCurrentUser()).id);

  return {
    host: "gitlab",
    account: () => ownAccountId(undefined),
    ...gitlabThreads(api, project, ownAccountId),
    ...gitlabPeople(api, project),

    async pull(number) {
      const request = await api.MergeRequests.show(project, number);
      const target = await api.Branches.show(project, request.target_branch);
      return {
        number,
        url: request.web_url,
        open: request.state === "opened" || request.state === "locked",
        draft: request.draft === true,
        openedBy: request.author?.id ?? null,
        head: request.sha,
        branch: request.source_branch,
        target: {
          branch: request.target_branch,
          tip: target.commit.id,
          // A branch may be protected and still let every Developer push.
          guarded: target.default || (target.protected && !target.developers_can_push),
        },
        // A fork's pipeline gets this project's variables only when a member starts it here. Another CI has no such rule.
        needsApproval: !pipeline && request.source_project_id !== request.target_project_id,
      };
    },

    async pullsFrom({ branch, head }) {
      const pulls = await api.MergeRequests.all({
        ...PAGING,
        projectId: project,
        state: "opened",
        sourceBranch: branch,
      });
      // A fork may have a branch of the same name, at the same commit.
      const own = pulls.filter((pull) => pull.source_project_id === pull.target_project_id);
      return own.filter(({ sha }) => sha === head).map(({ iid }) => iid);
    },

    async comments(number) {
      const ownId = await ownAccountId();
      const notes = await api.MergeRequestNotes.all(project, number, { ...PAGING, sort: "asc" });
      return notes.filter((note) => !note.system && !isOnDiff(note)).map((note) => commentOf(note, ownId));
    },

    async patches(number) {
      const diffs = await api.MergeRequests.allDiffs(project, number, DIFF_PAGING);
      return diffs.map(({ new_path: path, old_path: oldPath, diff: text }) => ({ path, oldPath, text }));
    },

    async statuses(commit) {
      const ownId = await ownAccountId();
      const statuses = await gitlabStatuses(api, project, commit);
      return statuses
        .filter(({ author }) => author?.id === ownId)
        .map(({ id, name, status, description, target_url: url }) => ({
          order: id,
          name,
          passed: status === "success",
          pending: status === "pending",
          description: description ?? "",
          url: url ?? "",
        }))
        .sort((a, b) => b.order - a.order);
    },

    async setStatus(number, commit, status) {
      const { name, description, url: targetUrl } = status;
      async function post(place: Place) {
        const set = (state: "success" | "failed" | "pending" | "canceled") =>
          api.Commits.editStatus(project, commit, state, { name, description, targetUrl, ...place });
        if (!status.pending) return set(status.passed ? "success" : "failed");
        // GitLab refuses a pending status where one is pending already, so that one has to end first.
        const pending = await set("pending").catch(ifStatus([400], null));
        return pending ?? set("canceled").then(() => set("pending"));
      }
      if (!pipeline) {
        await post(placeFromOutside(await api.MergeRequests.show(project, number), commit));
        return;
      }
      // A merged results pipeline is on another commit, and that of a protected branch is closed to a Developer. The job
      // itself holds the merge, so its status can then go elsewhere.
      const isOnCommit = pipeline.commit === commit;
      const inPipeline = isOnCommit && (await post({ pipelineId: pipeline.id }).catch(ifStatus([403], null)));
      if (!inPipeline) await post(onOwnRef(number));
    },

    async writeComment(number, { id, body }) {
      if (id === null) await api.MergeRequestNotes.create(project, number, body);
      else await api.MergeRequestNotes.edit(project, number, id, { body });
    },

    async keepIssue({ key, title, body }) {
      const marker = issueMarker(key);
      const description = `${marker}\n\n${body}`;
      const authorId = await ownAccountId();
      const ownIssues = await api.Issues.all({ ...PAGING, projectId: project, authorId, scope: "all" });
      const existing = ownIssues.find((issue) => issue.description?.startsWith(marker));
      if (!existing) {
        const created = await api.Issues.create(project, title, { description });
        return created.web_url;
      }
      const reopen = existing.state === "closed" ? { stateEvent: "reopen" } : {};
      const edited = await api.Issues.edit(project, existing.iid, { title, description, ...reopen });
      return edited.web_url;
    },
  };
}
