import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf } from "../../gate/errors.ts";
import { type Git, nulTerminated, splitNul } from "./git.ts";
import { SUBMODULE } from "./store.ts";

/** What the gate itself writes, as repository paths. */
export interface Outputs {
  files: string[];
  folders: string[];
}

/** Hides untracked paths from a throwaway git folder. */
export const ignore = (gitDir: string, paths: readonly string[]): Promise<void> =>
  appendFile(
    join(gitDir, "info/exclude"),
    paths.map((path) => `\n/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}`).join(""),
  );

export const untrackedFiles = async (git: Git): Promise<string[]> =>
  splitNul(await git.run(["ls-files", "-z", "--others", "--exclude-standard"]));

async function updateIndex(git: Git, action: string, paths: readonly string[]): Promise<void> {
  if (paths.length > 0) await git.run(["update-index", action, "-z", "--stdin"], { input: nulTerminated(paths) });
}

/** Readies the private index for a look at the disk, and gives the untracked paths that are the gate's own. */
export async function setAside(git: Git, gitDir: string, outputs: Outputs): Promise<string[]> {
  const entries = splitNul(await git.run(["ls-files", "-z", "--stage"])).map((line) => {
    const tab = line.indexOf("\t");
    return { path: line.slice(tab + 1), isSubmodule: line.startsWith(SUBMODULE), isMerged: line[tab - 1] === "0" };
  });
  // Only a folder with nothing tracked in it is wholly the gate's: `--run-dir src` must not hide new code.
  const folders = outputs.folders.filter((folder) => !entries.some(({ path }) => path.startsWith(`${folder}/`)));
  await ignore(gitDir, [...outputs.files, ...folders]);

  // In a submodule whose commit is unchanged, `git add` runs `git status`, with that repository's filters and monitor.
  const differing = entries.some(({ isSubmodule }) => isSubmodule)
    ? new Set(splitNul(await git.run(["diff-files", "-z", "--name-only", "--ignore-submodules=dirty"])))
    : new Set();
  const settled = entries.filter(
    ({ path, isSubmodule, isMerged }) =>
      isMerged && (isSubmodule ? !differing.has(path) : outputs.files.includes(path)),
  );
  await updateIndex(
    git,
    "--assume-unchanged",
    settled.map(({ path }) => path),
  );
  return [...outputs.files, ...folders];
}

/** Stages everything but `own` in the private index. `untracked` is what git listed just before. */
export async function stageAll(
  at: { git: Git; gitDir: string; sparse: boolean },
  untracked: readonly string[],
  own: readonly string[],
): Promise<{ leftOut: string[] }> {
  const { git, gitDir, sparse } = at;
  const add = ["add", "--all", "--verbose", "--no-warn-embedded-repo", ...(sparse ? ["--sparse"] : [])];
  const leftOut = await git.run(add).then(
    () => [],
    async (error) => {
      if (!/does not have a commit checked out/.test(messageOf(error))) throw error;
      // Git cannot record a nested repository that has no commit. Any other failure comes up again, and stands.
      await git.run([...add, "--ignore-errors"], { allow: [1] });
      const nested = (await untrackedFiles(git)).filter((path) => path.endsWith("/"));
      await ignore(gitDir, nested);
      await git.run(add);
      return nested;
    },
  );
  // A !pattern in a .gitignore outranks info/exclude.
  const isOwn = (path: string) => own.some((each) => path === each || path.startsWith(`${each}/`));
  await updateIndex(git, "--force-remove", untracked.filter(isOwn));
  return { leftOut };
}
