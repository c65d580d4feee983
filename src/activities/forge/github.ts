import { stateOf } from "../../gate/publishing/status.ts";
import { remembered } from "../remembered.ts";
import { commentFrom } from "./comment.ts";
import { ifStatus } from "./errors.ts";
import type { Connection, Forge } from "./forge.ts";
import { githubClient, githubStatuses } from "./github-client.ts";
import { githubPeople } from "./github-people.ts";
import {
  type Branch,
  isGuardedByProtection,
  isGuardedByRulesets,
  letsAuthorsCreate,
  PROTECTION_RULE,
  type ProtectionRuleResponse,
} from "./github-rules.ts";
import { githubThreads } from "./github-threads.ts";
import { issueMarker } from "./markers.ts";
import { ownerAndName } from "./settings.ts";

// The REST call for this is not available to the token of a job or an app.
const VIEWER = "query { viewer { databaseId } }";

export function github(connection: Connection): Forge {
  const [owner, repo] = ownerAndName(connection);
  const client = githubClient(connection);
  const { rest, paginate, graphql } = client;
  const inRepo = { owner, repo };
  const listInRepo = { owner, repo, per_page: 100 };
  const ownAccountId = remembered(async () => {
    const { viewer } = await graphql<{ viewer: { databaseId: number } }>(VIEWER);
    return viewer.databaseId;
  });

  async function isGuarded(branch: Branch): Promise<boolean> {
    if (!branch.protected) return false;
    if (isGuardedByProtection(branch)) {
      const ref = `refs/heads/${branch.name}`;
      const rule = await graphql<ProtectionRuleResponse>(PROTECTION_RULE, { ...inRepo, ref });
      if (!letsAuthorsCreate(branch, rule)) return true;
    }
    const listing = paginate(rest.repos.getBranchRules, { ...listInRepo, branch: branch.name });
    // An older server has no rulesets (404), and neither has a private repository on the free plan (403).
    const rules = await listing.catch(ifStatus([403, 404], []));
    return isGuardedByRulesets(rules);
  }

  return {
    host: "github",
    account: () => ownAccountId(undefined),
    ...githubThreads(client, inRepo, ownAccountId),
    ...githubPeople(client, inRepo),

    async pull(number) {
      const { data: pull } = await rest.pulls.get({ ...inRepo, pull_number: number });
      const { head, base } = pull;
      const { data: target } = await rest.repos.getBranch({ ...inRepo, branch: base.ref });
      return {
        number,
        url: pull.html_url,
        open: pull.state === "open",
        draft: pull.draft === true,
        openedBy: pull.user?.id ?? null,
        head: head.sha,
        branch: head.ref,
        target: {
          branch: base.ref,
          tip: target.commit.sha,
          guarded: base.ref === base.repo.default_branch || (await isGuarded(target)),
        },
        // A fork that has been deleted is null.
        needsApproval: head.repo?.id !== base.repo.id,
      };
    },

    async pullsFrom({ repository, branch, head: sha }) {
      const [sourceOwner] = repository.split("/");
      const pulls = await paginate(rest.pulls.list, { ...listInRepo, state: "open", head: `${sourceOwner}:${branch}` });
      return pulls
        .filter(({ head }) => head.sha === sha && head.repo?.full_name === repository)
        .map(({ number }) => number);
    },

    async comments(number) {
      const ownId = await ownAccountId();
      const comments = await paginate(rest.issues.listComments, { ...listInRepo, issue_number: number });
      return comments.flatMap((comment) => commentFrom(comment, ownId));
    },

    async patches(number) {
      const files = await paginate(rest.pulls.listFiles, { ...listInRepo, pull_number: number });
      return files.map((file) => ({
        path: file.filename,
        oldPath: file.previous_filename ?? file.filename,
        text: file.patch ?? "",
      }));
    },

    async statuses(ref) {
      const ownId = await ownAccountId();
      const statuses = await githubStatuses(client, inRepo, ref);
      return statuses
        .filter(({ creator }) => creator?.id === ownId)
        .map((status) => ({
          order: status.id,
          name: status.context,
          passed: status.state === "success",
          pending: status.state === "pending",
          description: status.description ?? "",
          url: status.target_url ?? "",
        }));
    },

    async setStatus(_, sha, status) {
      const { name, description, url } = status;
      await rest.repos.createCommitStatus({
        ...inRepo,
        sha,
        context: name,
        state: stateOf(status),
        description,
        target_url: url,
      });
    },

    async writeComment(number, { id, body }) {
      if (id === null) await rest.issues.createComment({ ...inRepo, issue_number: number, body });
      else await rest.issues.updateComment({ ...inRepo, comment_id: id, body });
    },

    async keepIssue({ key, title, body: text }) {
      const ownId = await ownAccountId();
      const marker = issueMarker(key);
      const body = `${marker}\n\n${text}`;
      const pages = paginate.iterator(rest.issues.listForRepo, { ...listInRepo, state: "all", sort: "updated" });
      for await (const page of pages) {
        // GitHub lists pull requests among the issues.
        const ownIssues = page.data.filter((issue) => issue.user?.id === ownId && !issue.pull_request);
        const existing = ownIssues.find((issue) => issue.body?.startsWith(marker));
        if (!existing) continue;
        await rest.issues.update({ ...inRepo, issue_number: existing.number, title, body, state: "open" });
        return existing.html_url;
      }
      const { data: created } = await rest.issues.create({ ...inRepo, title, body });
      return created.html_url;
    },
  };
}
