import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./project.mjs";

/** Listing schedules takes a whole command, so it is not done at the pace of other polls. */
const POLL_MS = 500;

/** Triggers the only schedule, and gives that run once it has ended. `call` runs a command with JSON output. */
export async function runScheduleOnce(call) {
  const lastRun = async () => (await call(["schedule", "list"])).json[0].last;
  const before = await lastRun();
  const { code, stderr } = await call(["schedule", "trigger"]);
  if (code !== 0) throw new Error(`The schedule was not triggered:\n${stderr}`);
  return eventually(async () => {
    await sleep(POLL_MS);
    const run = await lastRun();
    // Two runs that start in the same second have the same id.
    const hasEnded = run && run.at !== before?.at && run.outcome !== "running";
    return hasEnded && run;
  }, "the scheduled run");
}
