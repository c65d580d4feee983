// Ways to stop or lose a project's embedded Temporal server.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "./project.mjs";

function signalServer({ home }, signal: "SIGKILL" | 0): boolean {
  const { pid } = JSON.parse(readFileSync(join(home, "server", "server.json"), "utf8"));
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

export const serverStopped = (project) => eventually(() => !signalServer(project, 0), "the server to stop");

export const killServer = (project) => signalServer(project, "SIGKILL");

/** Deletes the server's database, once the server has stopped. */
export async function loseServer(project) {
  await serverStopped(project);
  rmSync(join(project.home, "server"), { recursive: true, maxRetries: 5 });
}
