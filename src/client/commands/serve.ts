import { stayUntilStopped } from "../exit.ts";
import type { Session } from "../session.ts";

export async function run(session: Session, flags: { port: number; uiPort: number }): Promise<number> {
  stayUntilStopped();
  const temporal = await session.temporal({ grpc: flags.port, ui: flags.uiPort });
  await Promise.all([temporal.attend(), temporal.draft()]);
  const { connection, uiUrl } = temporal.cluster;
  session.progress.say(
    `Temporal is at ${connection.address}${uiUrl ? `, and its web UI at ${uiUrl}` : ""}. Press Ctrl-C to stop.`,
  );
  return temporal.broken;
}
