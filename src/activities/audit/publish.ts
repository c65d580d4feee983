import type { Audit } from "../../gate/audit.ts";
import type { Host } from "../../gate/publishing/host.ts";
import { openForge } from "../forge/forge.ts";
import { remoteIdentity } from "../git/repository.ts";

export type AuditNews = { audit: Audit } | { failure: string };

/** The variables that name a repository to either host's client. */
export function repositoryVariables(url: string): NodeJS.ProcessEnv {
  const path = remoteIdentity(url).replace(/^[^/]*\//, "");
  return { GITHUB_REPOSITORY: path, CI_PROJECT_ID: path };
}

/** Keeps one issue for each branch that is audited up to date. */
export async function publishAudit(env: NodeJS.ProcessEnv, host: Host, track: string, news: AuditNews): Promise<void> {
  const [forge, { auditIssue }] = await Promise.all([openForge(host, env), import("../../report/audit/issue.ts")]);
  await forge.keepIssue({ key: `audit ${track}`, ...auditIssue(track, news) });
}
