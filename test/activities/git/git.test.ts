import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { gitAt } from "../../../src/activities/git/git.ts";
import { startGitDirectly } from "../../support/git-launcher.ts";
import { aRepository } from "../../support/snapshot-fixture.ts";

beforeAll(startGitDirectly);

test("a command that prints nothing ends without simple-git's wait for more output", async () => {
  const { dir, env } = await aRepository();
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  expect(await gitAt(dir, env).run(["status", "--porcelain"], { onWarning() {} })).toBe("");
  expect(timers).not.toHaveBeenCalledWith(expect.anything(), 50);
});

/** A git whose command `late` exits at once, and leaves this script running on its streams. */
async function withLateOutput(script: string, exitCode: number) {
  const { dir, env } = await aRepository();
  appendFileSync(join(dir, ".git/config"), `[alias]\nlate = "!(sleep 0.2; ${script}) & exit ${exitCode} #"\n`);
  return gitAt(dir, env);
}

test("output that arrives after git has exited is not lost", async () => {
  const git = await withLateOutput("echo answer; echo warning >&2", 0);
  const onWarning = vi.fn();
  expect(await git.run(["late"], { onWarning })).toBe("answer\n");
  expect(onWarning.mock.calls).toEqual([["warning\n"]]);
});

test("nor is the reason for a failure", async () => {
  const git = await withLateOutput("echo the reason >&2", 3);
  await expect(git.run(["late"])).rejects.toThrow("git late failed: the reason");
});

test("output that breaks off is an error, though git exits with 0", async () => {
  const git = await withLateOutput("echo the rest", 0);
  const breakOutput = ({ process: child }) => child.once("spawn", () => child.stdout.destroy());
  subscribe("child_process", breakOutput);
  onTestFinished(() => {
    unsubscribe("child_process", breakOutput);
  });
  await expect(git.run(["late"])).rejects.toThrow("git late failed: its output was cut off");
});

test("a command that has ended keeps nothing of its caller in memory", async () => {
  const { dir, env } = await aRepository();
  setFlagsFromString("--expose-gc");
  const collectGarbage = runInNewContext("gc");
  // Temporal keeps each activity's context in such a store.
  const storage = new AsyncLocalStorage();
  onTestFinished(() => storage.disable());
  const context = new WeakRef({});
  await storage.run(context.deref(), () => gitAt(dir, env).run(["status"]));
  await vi.waitFor(() => {
    collectGarbage();
    // A failed assertion on the object itself would keep it alive.
    expect(typeof context.deref()).toBe("undefined");
  }, 10_000);
});
