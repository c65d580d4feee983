// A real Gitea on loopback, offline, on SQLite, with all that a test does not need turned off.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { onPath } from "../../src/worker/server/binary.ts";
import { freePort } from "./ports.mjs";
import { eventually } from "./project.mjs";

export const giteaPath = onPath("gitea", process.env);

export const PASSWORD = "password-for-a-test";

const settings = (root: string, port: number) => `
RUN_USER = ${userInfo().username}
WORK_PATH = ${root}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true

[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
DB_TYPE = sqlite3
PATH = ${join(root, "gitea.db")}
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000

[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$32

[queue]
TYPE = channel

[indexer]
ISSUE_INDEXER_TYPE = db

[cron]
ENABLED = false

[cron.update_checker]
ENABLED = false

[actions]
ENABLED = false

[packages]
ENABLED = false

[oauth2]
ENABLED = false

[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 120

; Small pages, so that a few items make several.
[api]
MAX_RESPONSE_ITEMS = 3

[log]
LEVEL = Error
`;

/** Starts Gitea with one account, `site-admin`. */
export async function startGiteaServer() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "review-gate-gitea-")));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(root, "app.ini");
  writeFileSync(config, settings(root, port));
  const options = { env: { PATH: process.env.PATH, HOME: root } };
  const command = (...args: string[]) => promisify(execFile)(giteaPath, [...args, "--config", config], options);

  const server = spawn(giteaPath, ["web", "--config", config], options);
  const exited = once(server, "exit");
  let log = "";
  for (const stream of [server.stdout, server.stderr]) {
    stream.on("data", (text) => {
      log += text;
    });
  }

  async function close() {
    server.kill("SIGKILL");
    await exited;
    await rm(root, { recursive: true, force: true, maxRetries: 10 });
  }

  async function isReady() {
    if (server.exitCode !== null) throw new Error(`Gitea stopped:\n${log}`);
    const response = await fetch(`${url}/api/healthz`).catch(() => null);
    return response?.ok;
  }

  try {
    await eventually(isReady, "Gitea to start");
    const account = ["--username", "site-admin", "--password", PASSWORD, "--email", "site-admin@example.com"];
    await command("admin", "user", "create", "--admin", "--must-change-password=false", ...account);
  } catch (error) {
    await close();
    throw error;
  }
  return { url, close };
}
