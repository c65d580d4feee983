// Reads the commands that no job has answered yet, and finds out from the host who wrote them.
import { commandsIn } from "../../gate/publishing/command-lines.ts";
import { applyCommands, type CommandComment, decides, WHY_IGNORED } from "../../gate/publishing/command-rules.ts";
import type { CommandResults } from "../../gate/publishing/commands.ts";
import { skipsDraft } from "../../gate/publishing/draft.ts";
import type { Author, Comment } from "../../gate/publishing/host.ts";
import type { Memory, Refusal } from "../../gate/publishing/memory.ts";
import { needsComment, type Reply } from "../../gate/publishing/reply.ts";
import { isShownAs } from "../../gate/publishing/threads.ts";
import type { Report } from "../../gate/review/report.ts";
import type { PullRequestFacts } from "../../gate/review/run/loaded-history.ts";
import { threadHeading } from "../../report/comments/inline.ts";
import { findingIn, isByGate } from "../forge/markers.ts";
import { remembered } from "../remembered.ts";
import type { OpenChange } from "../review/earlier-reviews.ts";
import { authorityOf } from "./authority.ts";
import type { HostedPull } from "./locate.ts";
import type { Recalled } from "./recall.ts";
import { owedReplies } from "./replies.ts";

export interface NewCommands extends Pick<PullRequestFacts, "lastHandledId" | "handledInThreads" | "replies"> {
  commands: CommandResults;
  /** Whether someone with write access has written one. */
  hasAny: boolean;
  refused: Refusal[];
  /** Those of bots and outsiders. */
  ignored: Refusal[];
}

/**
 * The id of the finding that a comment's thread stands for. Anyone with write access can edit a thread's marker, so
 * the heading that people read must name the same finding. On Gitea, findings on one line share a thread.
 */
function findingOfThread({ thread }: Comment, { threadComments }: Recalled, report: Report | undefined): string | null {
  const starts = threadComments.filter((each) => each.own && each.thread === thread && findingIn(each.body));
  const [start] = starts;
  const posted = start && findingIn(start.body);
  if (!report || !posted || starts.length > 1) return null;
  const [, heading] = start.body.split(/\r?\n\r?\n/);
  if (heading !== threadHeading(posted, report)) return null;
  return report.findings.find((finding) => isShownAs(finding, posted))?.id ?? null;
}

/** A comment that waits in a pending review gets its id before it is published, so those in threads are listed singly. */
function unhandledIn({ comments, threadComments, memory }: Recalled): Comment[] {
  const inConversation = comments.filter(({ id }) => id > (memory?.heard ?? 0));
  const inThreads = threadComments.filter(({ id }) => !memory?.handledInThreads.includes(id));
  return [...inConversation, ...inThreads].filter((comment) => !isByGate(comment));
}

const refusalsIn = ({ by, at, outcomes }: Reply): Refusal[] =>
  outcomes.flatMap((outcome) => (outcome.kind === "refused" ? { by, at, why: outcome.why } : []));

export async function readNewCommands(
  hosted: HostedPull,
  { view }: OpenChange,
  recalled: Recalled,
  shown: (Memory & { shownAt: string }) | null,
): Promise<NewCommands> {
  const { forge, pull, event } = hosted;
  const { config } = view.rules;
  const { memory } = recalled;
  const roleOf = remembered((author: Author) => forge.roleOf(author));
  const authority = remembered((author: Author) => authorityOf(hosted, author, config));

  const fromWriters: CommandComment[] = [];
  const ignored: Refusal[] = [];
  // A merge queue's job writes no summary, and so could not say what it had honoured.
  for (const comment of event.kind === "queue" ? [] : unhandledIn(recalled)) {
    const commands = commandsIn(comment.body);
    if (commands.length === 0) continue;
    const role = await roleOf(comment.author);
    if (role !== "writer") {
      ignored.push({ by: comment.author.name, at: comment.createdAt, why: WHY_IGNORED[role] });
      continue;
    }
    fromWriters.push({
      ...comment,
      commands,
      authority: commands.some(decides) ? await authority(comment.author) : null,
      about: findingOfThread(comment, recalled, shown?.report),
    });
  }

  const { results, replies } = applyCommands(fromWriters, {
    host: forge.host,
    head: pull.head,
    isSkippedDraft: skipsDraft(hosted, config),
    shown: shown && { report: shown.report, at: shown.shownAt, decision: shown.decision },
  });
  const inThreads = fromWriters.filter(({ thread }) => thread !== undefined).map(({ id }) => id);
  const inConversation = fromWriters.filter(({ thread }) => thread === undefined).map(({ id }) => id);
  return {
    commands: results,
    hasAny: fromWriters.length > 0,
    refused: replies.flatMap(refusalsIn),
    ignored,
    lastHandledId: Math.max(memory?.heard ?? 0, ...inConversation),
    handledInThreads: [...(memory?.handledInThreads ?? []), ...inThreads],
    replies: owedReplies([...(memory?.replies ?? []), ...replies.filter(needsComment)], recalled),
  };
}
