import { expect, onTestFinished } from "vitest";
import { aProject } from "./fixtures.ts";
import { startGitHub } from "./github.mjs";
import { startGitLab } from "./gitlab.mjs";

export const HOSTS = ["github", "gitlab"] as const;

/** A project whose branch is a pull request on a stand-in for the host. */
export async function aPull(name: string, options?) {
  const project = await aProject(options);
  const host = await (name === "github" ? startGitHub : startGitLab)(project);
  onTestFinished(async () => {
    await host.close();
    expect(host.violations).toEqual([]);
  });
  return { project, host };
}

/** For `vi.mock`: the throttling plugin, without the seconds that it leaves between writes. It still obeys refusals. */
export async function unpaced(original) {
  const { throttling } = await original();
  const atOnce = { key: () => ({ schedule: async () => {} }) };
  return {
    throttling: (octokit, options) =>
      throttling(octokit, { ...options, throttle: { ...options.throttle, write: atOnce, notifications: atOnce } }),
  };
}
