// Who may override, dismiss and start a review on a pull request.
import type { Config } from "../../gate/config.ts";
import { approverNames, isNamedApprover } from "../../gate/decisions/approvers.ts";
import { isFromComments } from "../../gate/decisions/from-comments.ts";
import type { Authority } from "../../gate/publishing/command-rules.ts";
import type { Author, Host } from "../../gate/publishing/host.ts";
import type { Ledger, Query } from "../state/ledger.ts";
import { type HostedPull, Superseded } from "./locate.ts";

const NOT_LISTED = "its author is not among the approvers";
const OWN_CHANGE = "its author is an author of this change, and `selfOverride` is false. Ask someone else";

const TO_SEE_TEAMS: Record<Host, string> = {
  github: "The token must be allowed to read the organisation's members, which a job's own token never is",
  gitlab: "The gate's account must be allowed to list the group's members",
  gitea: "The token needs the scope read:organization, and the gate's account must be in the team",
};

async function whyNoApprover({ forge }: HostedPull, author: Author, approvers: readonly string[]) {
  if (approvers.length === 0 || isNamedApprover(approvers, author.name)) return null;
  const names = approverNames(approvers);
  const memberships = await Promise.all(names.map((name) => forge.membershipOf(author, name)));
  if (memberships.includes("member")) return null;
  const unseen = names[memberships.indexOf("unseen")];
  if (!unseen) return NOT_LISTED;
  return `${NOT_LISTED} that the gate can see: it finds no team \`${unseen}\`. ${TO_SEE_TEAMS[forge.host]}`;
}

export async function authorityOf(hosted: HostedPull, author: Author, config: Config): Promise<Authority> {
  const { forge, pull } = hosted;
  const isAuthor = pull.openedBy === author.id || (await forge.hasCommitted(author, pull.number));
  if (isAuthor && !config.selfOverride) return { obstacle: OWN_CHANGE, isAuthor };
  return { obstacle: await whyNoApprover(hosted, author, config.approvers), isAuthor };
}

/**
 * Anyone can start a job by commenting, or by editing or reopening a fork's pull request. While a review is running or
 * has failed to publish, each such job would pay for it again.
 */
export async function refuseOutsidersReview({ forge, pull, event }: HostedPull): Promise<void> {
  const { kind, startedBy } = event;
  const isOpenToAnyone = kind === "comment" || (pull.needsApproval && kind !== "queue");
  if (!isOpenToAnyone || !startedBy || (await forge.roleOf(startedBy)) === "writer") return;
  throw new Superseded(
    `${startedBy.name} started this job and is not a person with write access, so it reviews and posts nothing. ` +
      `If no other job is reviewing #${pull.number}, someone who has that access can comment \`/review-gate review\`.`,
  );
}

/**
 * The ledger without the answers that were given anywhere but in this pull request's comments. Whoever runs `decide`
 * or sends a signal chooses the name on the record, so an author could pass for someone else.
 */
export function withCommentsOnly(ledger: Ledger, track: string): Ledger {
  async function* answers(labels: Query) {
    for await (const question of ledger.find("question", labels)) {
      if (question.track === track && isFromComments(question)) yield question;
    }
  }
  const find = (kind: Parameters<Ledger["find"]>[0], labels: Query) =>
    kind === "question" ? answers(labels) : ledger.find(kind, labels);
  return { ...ledger, find: find as Ledger["find"] };
}
