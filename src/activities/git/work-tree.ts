import { copyFile, readdir, readFile, stat, utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { GateError, messageOf } from "../../gate/errors.ts";
import type { LocalRule } from "../../gate/snapshot.ts";
import { GUIDE_NAMES, isRule } from "../../gate/surface.ts";
import { ifMissing, writeAtomic } from "../state/files.ts";
import { inScratch } from "../state/scratch.ts";
import { type Git, splitNul } from "./git.ts";
import type { Repository } from "./repository.ts";
import { layOutGitDir, quoted, type Store } from "./store.ts";

/** The user's index and files, read through a throwaway git folder, so that their filters and hooks never run. */
export interface WorkTree {
  stagedTree(): Promise<string>;
  /** Staged, unstaged and untracked files together. */
  workingTree(): Promise<string>;
  /** Whether any of those differ from the commit. It stores nothing, however large they are. */
  differsFrom(commit: string): Promise<boolean>;
  localRules(): Promise<LocalRule[]>;
}

const CARRIED_SETTINGS = ["filemode", "symlinks", "ignorecase", "precomposeunicode", "excludesfile"];

// With these off, a change's own attributes cannot keep code out of the snapshot.
const ATTRIBUTES = "* -filter -ident !working-tree-encoding text=auto !eol\n";

const LOCAL_RULE_PLACES = [
  ".review-gate.yaml",
  ".claude/agents",
  ".claude/rules",
  ".claude/org-hub.json",
  ".agentic/guides",
  ...GUIDE_NAMES,
];

async function copyIndex(repository: Repository, gitDir: string): Promise<void> {
  const stats = await stat(repository.indexFile).catch(ifMissing(null));
  if (!stats) return;
  await copyFile(repository.indexFile, join(gitDir, "index"));
  // Git reads a file again when it is as new as the index, so a newer copy would hide last-moment edits.
  await utimes(join(gitDir, "index"), stats.atime, Math.floor(stats.mtimeMs / 1000));
  for (const name of await readdir(repository.gitDir)) {
    if (name.startsWith("sharedindex.")) await copyFile(join(repository.gitDir, name), join(gitDir, name));
  }
}

async function writeTree(git: Git): Promise<string> {
  const tree = await git.run(["write-tree"]).catch((error) => {
    if (!/unmerged/.test(messageOf(error))) throw error;
    throw new GateError("The index has unmerged files. Resolve the conflicts and stage them first.");
  });
  return tree.trim();
}

async function localRules(git: Git): Promise<LocalRule[]> {
  const untracked = splitNul(await git.run(["ls-files", "-z", "--others", "--", ...LOCAL_RULE_PLACES]));
  const rules = untracked.filter((path) => isRule(path, GUIDE_NAMES) && !path.includes("\n"));
  if (rules.length === 0) return [];
  const input = `${rules.join("\0")}\0`;
  const fields = splitNul(await git.run(["check-ignore", "-z", "-v", "--stdin"], { input, allow: [1] }));
  const ignored: Omit<LocalRule, "oid">[] = [];
  for (let i = 0; i < fields.length; i += 4) {
    const [file = "", , pattern = "", path = ""] = fields.slice(i, i + 4);
    if (!pattern.startsWith("!"))
      ignored.push({ path, ignoredBy: { file: file.endsWith(".gitignore") ? file : "", pattern } });
  }
  if (ignored.length === 0) return [];
  const paths = `${ignored.map(({ path }) => path).join("\n")}\n`;
  const oids = (await git.run(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input: paths })).split("\n");
  return ignored.map((rule, i) => ({ ...rule, oid: oids[i] ?? "" }));
}

/** `unseen` are repository paths to leave out while they are untracked. */
export function readWorkTree<T>(
  at: { home: string; repository: Repository; store: Store; env: NodeJS.ProcessEnv },
  unseen: readonly string[],
  read: (workTree: WorkTree) => Promise<T>,
): Promise<T> {
  const { home, repository, store, env } = at;
  return inScratch(home, async (gitDir) => {
    const carried = CARRIED_SETTINGS.flatMap((key) => {
      const value = repository.config.get(`core.${key}`);
      return value === undefined ? [] : `${key} = ${quoted(value)}`;
    });
    await layOutGitDir(gitDir, repository.objectFormat, [
      ...carried,
      "safecrlf = false",
      "splitIndex = false",
      "untrackedCache = false",
    ]);
    const excludes = await readFile(repository.excludeFile).catch(ifMissing(Buffer.alloc(0)));
    const ours = unseen.map((path) => `\n/${path.replace(/[\\*?[ ]/g, "\\$&")}`);
    await Promise.all([
      writeFile(join(gitDir, "info/exclude"), [excludes, ...ours]),
      writeFile(join(gitDir, "info/attributes"), ATTRIBUTES),
      copyIndex(repository, gitDir),
    ]);
    const git = store.git.with({
      cwd: repository.root,
      env: {
        // For the user's global ignore file.
        ...{ HOME: env.HOME, XDG_CONFIG_HOME: env.XDG_CONFIG_HOME },
        ...{ GIT_DIR: gitDir, GIT_WORK_TREE: repository.root, GIT_OBJECT_DIRECTORY: join(store.path, "objects") },
      },
    });
    return read({
      stagedTree: () => writeTree(git),
      workingTree: () => git.run(["add", "--all", "--verbose"]).then(() => writeTree(git)),
      async differsFrom(commit) {
        await writeAtomic(join(gitDir, "HEAD"), `${commit}\n`);
        const status = await git.run([
          "status",
          "--porcelain",
          "--branch",
          "--no-renames",
          "--ignore-submodules=dirty",
        ]);
        return status.trimEnd().includes("\n");
      },
      localRules: () => localRules(git),
    });
  });
}
