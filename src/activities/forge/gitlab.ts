import type { InlineComment } from "../../gate/publishing/host.ts";
import { remembered } from "../remembered.ts";
import { ifStatus } from "./errors.ts";
import type { Forge } from "./forge.ts";
import { gitlabClient } from "./gitlab-client.ts";
import { issueMarker } from "./markers.ts";

const DEVELOPER = 30;
const ALL = { perPage: 100 };

interface Settings {
  server: string;
  token: string;
  project: string;
  pipeline: { id: number; commit: string | undefined };
}

export function gitlab({ server, token, project, pipeline }: Settings): Forge {
  const api = gitlabClient(server, token);
  const account = remembered(async (_: "self") => (await api.Users.showCurrentUser()).id);
  const self = () => account("self");

  return {
    host: "gitlab",
    async pull(number) {
      const request = await api.MergeRequests.show(project, number);
      const { web_url: url, state, sha: head, source_branch, target_branch } = request;
      const branch = await api.Branches.show(project, target_branch);
      return {
        ...{ number, url, open: state === "opened" || state === "locked", head, branch: source_branch },
        target: { branch: target_branch, tip: branch.commit.id, guarded: branch.protected || branch.default },
        // A fork's pipeline gets this project's variables only when a member starts it here.
        needsApproval: false,
      };
    },
    async pullsFrom({ branch, head }) {
      const pulls = await api.MergeRequests.all({ ...ALL, projectId: project, state: "opened", sourceBranch: branch });
      return pulls.filter(({ sha }) => sha === head).map(({ iid }) => iid);
    },
    async comments(number) {
      const me = await self();
      const notes = await api.MergeRequestNotes.all(project, number, { ...ALL, sort: "asc" });
      return notes
        .filter(({ system }) => !system)
        .map(({ id, body, author, created_at: createdAt, updated_at: updatedAt }) => ({
          ...{ id, body, author: { id: author.id, name: author.username }, own: author.id === me },
          ...{ createdAt, updatedAt },
        }));
    },
    async threads(number) {
      const me = await self();
      return (await api.MergeRequestDiscussions.all(project, number, ALL)).flatMap(({ id, notes: [first] = [] }) =>
        first?.resolvable && first.author.id === me ? { id, body: first.body, resolved: first.resolved === true } : [],
      );
    },
    async patches(number) {
      const diffs = await api.MergeRequests.allDiffs(project, number, ALL);
      return diffs.map(({ new_path: path, old_path: oldPath, diff: text }) => ({ path, oldPath, text }));
    },
    async statuses(commit) {
      const me = await self();
      const statuses = await api.Commits.allStatuses(project, commit, { ...ALL, all: true }).catch(ifStatus([404], []));
      return statuses
        .filter(({ author }) => author?.id === me)
        .map(({ id, name, status, description, target_url: url }) => ({
          ...{ id, name, passed: status === "success", description: description ?? "", url: url ?? "" },
        }))
        .sort((a, b) => b.id - a.id);
    },
    async roleOf({ id }) {
      const member = await api.ProjectMembers.show(project, id, { includeInherited: true }).catch(
        ifStatus([404], null),
      );
      if (!member || member.access_level < DEVELOPER) return "outsider";
      return (await api.Users.show(id)).bot ? "bot" : "writer";
    },
    async setStatus(commit, { name, passed, description, url: targetUrl }) {
      // A merged results pipeline is on another commit, and takes no status for this one.
      const within = pipeline.id && pipeline.commit === commit ? { pipelineId: pipeline.id } : {};
      const state = passed ? "success" : "failed";
      await api.Commits.editStatus(project, commit, state, { name, description, targetUrl, ...within });
    },
    async writeComment(number, { id, body }) {
      await (id === null
        ? api.MergeRequestNotes.create(project, number, body)
        : api.MergeRequestNotes.edit(project, number, id, { body }));
    },
    async startThreads({ number, head }, comments) {
      const { diff_refs: refs } = await api.MergeRequests.show(project, number);
      if (refs?.head_sha !== head) return [...comments];
      const refused: InlineComment[] = [];
      for (const comment of comments) {
        const { path: newPath, oldPath, oldLine, newLine } = comment.position;
        const position = {
          ...{ positionType: "text" as const, baseSha: refs.base_sha, startSha: refs.start_sha, headSha: head },
          ...{ oldPath, newPath, ...(oldLine && { oldLine: `${oldLine}` }), ...(newLine && { newLine: `${newLine}` }) },
        };
        const made = await api.MergeRequestDiscussions.create(project, number, comment.body, { position }).catch(
          ifStatus([400, 422], null),
        );
        if (!made) refused.push(comment);
      }
      return refused;
    },
    async resolveThread(number, id) {
      await api.MergeRequestDiscussions.resolve(project, number, id, true);
    },
    async keepIssue({ key, title, body }) {
      const marker = issueMarker(key);
      const description = `${marker}\n\n${body}`;
      const own = await api.Issues.all({ ...ALL, projectId: project, authorId: await self(), scope: "all" });
      const issue = own.find((each) => each.description?.startsWith(marker));
      if (!issue) return (await api.Issues.create(project, title, { description })).web_url;
      const reopen = issue.state === "closed" ? { stateEvent: "reopen" } : {};
      return (await api.Issues.edit(project, issue.iid, { title, description, ...reopen })).web_url;
    },
  };
}
