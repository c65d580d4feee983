import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";

/** Commits base/ on main, and change/ over it on a branch. The user's hooks, signing and ignore rules stay out of it. */
export function createExampleRepository(example, dir) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const author = ["-c", "user.name=example", "-c", "user.email=example@example.com"];
  const git = (...args) => execFileSync("git", [...author, ...args], { cwd: dir, env, stdio: "pipe" });
  function commit(side) {
    cpSync(join(example, side), dir, { recursive: true });
    git("add", "--all");
    git("commit", "--message", side);
  }
  mkdirSync(dir, { recursive: true });
  git("init", "--initial-branch=main");
  commit("base");
  git("switch", "--create=example");
  commit("change");
}
