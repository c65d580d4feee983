// Runs before each test file. The files of one worker share their modules, so every mock is made here, for all of them.
import { afterAll, vi } from "vitest";
import { delayOptimisation } from "../../src/client/optimisation.ts";
import { startGitFromShells } from "./git-launcher.ts";

delayOptimisation();
startGitFromShells();

vi.mock(import("@octokit/plugin-throttling"), async (original) => {
  const { unpaced } = await import("./throttling.ts");
  return unpaced(original);
});

afterAll(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});
