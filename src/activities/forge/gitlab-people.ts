// Who someone is on GitLab: a writer, a member of a group, an author of a merge request.
import { ifStatus } from "./errors.ts";
import type { ForgePeople } from "./forge.ts";
import { type GitlabClient, PAGING } from "./gitlab-client.ts";

/** The lowest access level that may push. */
const DEVELOPER = 30;

export function gitlabPeople(api: GitlabClient, project: string): ForgePeople {
  return {
    async roleOf({ id }) {
      const member = await api.ProjectMembers.show(project, id, { includeInherited: true }).catch(
        ifStatus([404], null),
      );
      if (!member || member.access_level < DEVELOPER) return "outsider";
      const user = await api.Users.show(id);
      return user.bot ? "bot" : "writer";
    },

    /** Only direct members count. Those that a subgroup inherits are often the whole company. */
    async membershipOf({ id }, name) {
      const member = await api.GroupMembers.show(name, id).catch(ifStatus([403, 404], null));
      if (member) return member.membership_state === "awaiting" ? "outside" : "member";
      const members = await api.GroupMembers.all(name, { perPage: 1, maxPages: 1 }).catch(ifStatus([403, 404], null));
      if (members) return "outside";
      // A name with no slash may be a person's as well as a group's.
      const people = name.includes("/") ? [] : await api.Users.all({ username: name });
      return people.length > 0 ? "outside" : "unseen";
    },

    /** GitLab links no account to the commits that it lists, so they are matched by name and address. */
    async hasCommitted({ id }, number) {
      const user = await api.Users.show(id);
      const commits = await api.MergeRequests.allCommits(project, number, PAGING);
      const names = [user.name, user.username, user.public_email]
        .filter(Boolean)
        .map((each) => `${each}`.toLowerCase());
      const isTheirs = (text: string) =>
        names.includes(text) || text.startsWith(`${id}-${user.username.toLowerCase()}@`);
      return commits
        .filter(({ parent_ids: parents }) => (parents ?? []).length < 2)
        .flatMap((commit) => [commit.author_name, commit.author_email, commit.committer_name, commit.committer_email])
        .some((text) => isTheirs(`${text}`.toLowerCase()));
    },
  };
}
