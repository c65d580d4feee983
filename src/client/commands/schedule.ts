import { pathToFileURL } from "node:url";
import { ScheduleAlreadyRunning, type ScheduleHandle, type ScheduleOptions } from "@temporalio/client";
import { takeSnapshot } from "../../activities/git/snapshot.ts";
import { deepestMessage, GateError } from "../../gate/errors.ts";
import type { Host } from "../../gate/publishing/host.ts";
import { renderSchedules } from "../../report/audit/schedules.ts";
import { type AuditInput, FLEET_QUEUE, priorityOf } from "../../workflows/messages.ts";
import { type AuditOptions, auditTerms } from "../audit/audit.ts";
import { allowScheduled, forgetScheduled } from "../audit/scheduled-urls.ts";
import { findSchedules, hasWorker, NO_WORKER, rowOf, scheduleNamed } from "../audit/schedules.ts";
import { scheduleId } from "../ids.ts";
import type { OutputFlags } from "../options.ts";
import { print } from "../output.ts";
import { originUrl } from "../review/remote.ts";
import type { Session } from "../session.ts";

interface CreateFlags extends AuditOptions, OutputFlags {
  publish?: Host;
  branch?: string;
  cron: string;
  timezone?: string;
}

async function show(session: Session, flags: OutputFlags, id?: string): Promise<number> {
  const schedules = id ? [await scheduleNamed(session, id)] : await findSchedules(session);
  const rows = await Promise.all(schedules.map((each) => rowOf(session, each)));
  if (rows.length > 0 && !(await hasWorker((await session.temporal()).client))) session.progress.say(NO_WORKER);
  await print(session, flags, (terminal) => renderSchedules(rows, flags.format, terminal));
  return 0;
}

async function create(session: Session, flags: CreateFlags, paths: string[]): Promise<number> {
  if (flags.rulesFrom)
    throw new GateError("A scheduled audit takes its rules from the tip that it reads. Leave out --rules-from.");
  const [repository, { client, cluster }] = await Promise.all([session.repository(), session.temporal()]);
  const branch = flags.branch ?? repository.branch;
  if (!branch) throw new GateError("HEAD is on no branch. Name one with --branch.");
  const url = originUrl(repository) ?? (cluster.embedded ? pathToFileURL(repository.root).href : null);
  if (!url) throw new GateError("A fleet fetches from origin, and there is no such remote. Add it, and push.");
  if (!(await hasWorker(client))) throw new GateError(`No schedule was made. ${NO_WORKER}`);

  const id = scheduleId(repository.identity, branch);
  const { snapshot } = await takeSnapshot({ ...session, repository }, { base: "HEAD", paths });
  const { terms } = auditTerms(repository.identity, branch, snapshot, flags);
  const input: AuditInput = {
    ...terms,
    schedule: { url, publish: flags.publish ?? null },
    subject: { url, branch, paths: snapshot.paths },
    previous: null,
  };
  const timezone = flags.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const about = `${terms.track} of ${url}, at "${flags.cron}" ${timezone}`;
  const schedule = {
    spec: { cronExpressions: [flags.cron], timezone },
    // A machine that slept through the night makes up for it once.
    policies: { overlap: "SKIP", catchupWindow: "23 hours" },
    action: {
      ...{
        type: "startWorkflow",
        workflowType: "audit",
        workflowId: id,
        taskQueue: FLEET_QUEUE,
        args: [input],
        memo: { about },
      },
      ...{
        priority: priorityOf("audit", id),
        workflowExecutionTimeout: "23 hours",
        staticSummary: "A scheduled audit",
      },
    },
  } satisfies Partial<ScheduleOptions>;
  await client.schedule
    .create({ scheduleId: id, ...schedule })
    .catch((error) =>
      error instanceof ScheduleAlreadyRunning
        ? client.schedule.getHandle(id).update(({ state }) => ({ ...schedule, state }))
        : Promise.reject(error),
    )
    .catch((error) => {
      throw new GateError(`Temporal refused the schedule: ${deepestMessage(error)}. Check --cron and --timezone.`);
    });
  await allowScheduled(session.home, id, url);
  return show(session, flags, id);
}

/** A verb that acts on one schedule, and says so. */
const acting =
  (done: string, act: (handle: ScheduleHandle, session: Session) => Promise<unknown>) =>
  async (session: Session, flags: OutputFlags, typed?: string) => {
    const { scheduleId: id } = await scheduleNamed(session, typed);
    await act((await session.temporal()).client.schedule.getHandle(id), session);
    await print(session, flags, () =>
      flags.format === "json" ? `${JSON.stringify({ id, done })}\n` : `${id} is ${done}.\n`,
    );
    return 0;
  };

export const VERBS = {
  create,
  list: (session: Session, flags: OutputFlags) => show(session, flags),
  trigger: acting("triggered", async (handle, session) => {
    if (!(await hasWorker((await session.temporal()).client))) throw new GateError(NO_WORKER);
    await handle.trigger("SKIP");
  }),
  pause: acting("paused", (handle) => handle.pause()),
  resume: acting("resumed", (handle) => handle.unpause()),
  delete: acting("deleted", (handle, { home }) => handle.delete().then(() => forgetScheduled(home, handle.scheduleId))),
};
