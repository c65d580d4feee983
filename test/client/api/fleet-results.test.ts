import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { collectFleetResults, whilePending } from "../../../src/client/api/fleet-results.ts";
import { scratchFolder } from "../../support/fixtures.ts";

const aChange = (track: string, key: string) => ({
  repository: "git.example/team/meter",
  track,
  key,
  request: { job: { fresh: false } },
});

const PENDING = aChange("topic", "first");
const UNRELATED = aChange("other", "second");

const PIDS = {
  "is still running": () => process.ppid,
  "has died": () => spawnSync("true").pid,
  "is this process": () => process.pid,
};

test.each([
  ["is still running", "an unrelated review", UNRELATED, false],
  ["is still running", "a review of its branch", aChange("topic", "second"), true],
  ["is still running", "a review of its change", aChange("other", "first"), true],
  ["is still running", "`show`", undefined, true],
  ["has died", "an unrelated review", UNRELATED, true],
  ["is this process", "an unrelated review", UNRELATED, true],
])("whether a review whose caller %s is looked up before %s", async (caller, _, next, isLookedUp) => {
  const temporal = vi.fn(() => Promise.reject(new Error("There is no server.")));
  const session = { home: scratchFolder(), env: {}, signal: new AbortController().signal, temporal };
  await whilePending(session, "run", { change: PENDING }, () => Promise.reject(new Error("Stopped."))).catch(() => {});

  const [folder] = readdirSync(join(session.home, "pending"));
  const path = join(session.home, "pending", folder, "run.json");
  const note = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify({ ...note, caller: note.caller.replace(/\d+$/, PIDS[caller]()) }));

  await collectFleetResults(session, PENDING.repository, next);
  expect(temporal).toHaveBeenCalledTimes(isLookedUp ? 1 : 0);
});
