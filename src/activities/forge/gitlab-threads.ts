// Threads on GitLab, where each is a discussion on the diff.
import type { NoteSchema } from "@gitbeaker/core";
import type { Comment, InlineComment } from "../../gate/publishing/host.ts";
import { ifStatus } from "./errors.ts";
import type { ForgeThreads } from "./forge.ts";
import { type GitlabClient, PAGING } from "./gitlab-client.ts";

type Note = Pick<NoteSchema, "id" | "body" | "author" | "system" | "created_at" | "updated_at"> & { type?: unknown };

export const isOnDiff = ({ type }: Note): boolean => type === "DiffNote";

export const commentOf = ({ id, body, author, created_at, updated_at }: Note, ownId: number): Comment => ({
  id,
  body,
  author: { id: author.id, name: author.username },
  own: author.id === ownId,
  createdAt: created_at,
  updatedAt: updated_at,
});

export function gitlabThreads(api: GitlabClient, project: string, account: () => Promise<number>): ForgeThreads {
  const discussionsOn = (number: number) => api.MergeRequestDiscussions.all(project, number, PAGING);

  return {
    async threads(number) {
      const ownId = await account();
      const discussions = await discussionsOn(number);
      return discussions.flatMap(({ id, notes }) => {
        const first = notes?.[0];
        if (!first?.resolvable || first.author.id !== ownId) return [];
        return { id, body: first.body, resolved: first.resolved === true };
      });
    },

    async threadComments(number) {
      const ownId = await account();
      const discussions = await discussionsOn(number);
      return discussions.flatMap(({ id: thread, notes = [] }) => {
        const written = notes.filter((note) => !note.system && isOnDiff(note));
        return written.map((note) => ({ ...commentOf(note, ownId), thread }));
      });
    },

    async startThreads({ number, head }, comments) {
      const { diff_refs: refs } = await api.MergeRequests.show(project, number);
      if (refs?.head_sha !== head) return [...comments];
      const refused: InlineComment[] = [];
      for (const comment of comments) {
        const { path: newPath, oldPath, oldLine, newLine } = comment.position;
        const oldSide = oldLine ? { oldLine: String(oldLine) } : null;
        const newSide = newLine ? { newLine: String(newLine) } : null;
        const position = {
          positionType: "text" as const,
          baseSha: refs.base_sha,
          startSha: refs.start_sha,
          headSha: head,
          oldPath,
          newPath,
          ...oldSide,
          ...newSide,
        };
        const thread = await api.MergeRequestDiscussions.create(project, number, comment.body, { position }).catch(
          ifStatus([400, 422], null),
        );
        if (!thread) refused.push(comment);
      }
      return refused;
    },

    async replyInThread({ number }, thread, body) {
      await api.MergeRequestDiscussions.addNote(project, number, thread, body);
    },

    async resolveThread(number, { id }) {
      await api.MergeRequestDiscussions.resolve(project, number, id, true);
    },

    async react(number, { id }) {
      const awards = api.MergeRequestNoteAwardEmojis;
      const ownId = await account();
      async function existing(refusal: unknown) {
        const all = await awards.all(project, number, id, PAGING);
        return all.find(({ name, user }) => name === "eyes" && user.id === ownId) ?? Promise.reject(refusal);
      }
      // GitLab refuses an emoji that the account has awarded already.
      const { award, isNew } = await awards.award(project, number, id, "eyes").then(
        (created) => ({ award: created, isNew: true }),
        async (error) => ({ award: await existing(error), isNew: false }),
      );
      return {
        isNew,
        createdAt: award.created_at,
        remove: () => awards.remove(project, number, id, award.id),
      };
    },
  };
}
