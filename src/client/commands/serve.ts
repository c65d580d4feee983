import { scheduledUrls } from "../audit/scheduled-urls.ts";
import { stayUntilStopped } from "../exit.ts";
import type { Session } from "../session.ts";

const CONCURRENCY = 24;

export async function run(
  session: Session,
  flags: { port: number; uiPort: number; allowRepo?: string[] },
): Promise<number> {
  stayUntilStopped();
  const { allowRepo = [] } = flags;
  const temporal = await session.temporal({ grpc: flags.port, ui: flags.uiPort });
  const { connection, uiUrl, embedded } = temporal.cluster;
  await Promise.all([temporal.attend(), temporal.draft()]);
  // On a shared cluster it would take the fleet's work only to refuse it.
  if (embedded || allowRepo.length > 0) {
    const [{ fleetOptions }, { FLEET_QUEUE }] = await Promise.all([
      import("../../worker/fleet/options.ts"),
      import("../../workflows/messages.ts"),
    ]);
    const allowed = async () => [...allowRepo, ...(await scheduledUrls(session.home))];
    await temporal.serve(
      FLEET_QUEUE,
      fleetOptions(session, temporal.client, { allowed, concurrency: CONCURRENCY, graceMs: 1000 }),
    );
  }
  session.progress.say(
    `Temporal is at ${connection.address}${uiUrl ? `, and its web UI at ${uiUrl}` : ""}. Press Ctrl-C to stop.`,
  );
  return temporal.broken;
}
