import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { devNull } from "node:os";
import { dirname, join } from "node:path";
import type { View } from "../../activities/change/view.ts";
import { gitAt } from "../../activities/git/git.ts";
import { openRepository } from "../../activities/git/repository.ts";
import { writeAtomic } from "../../activities/state/files.ts";
import { passedOverRules } from "../../activities/survey.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import type { Labelled } from "../../gate/eval-labels.ts";
import type { Preview } from "../../gate/progress.ts";
import { abridged } from "../../gate/text.ts";
import type { ReviewOptions } from "../review/options.ts";
import { type Prepared, prepare } from "../review/prepare.ts";
import { previewChange } from "../review/preview.ts";
import type { Session } from "../session.ts";
import type { Case } from "./cases.ts";
import type { TeamRules } from "./team-rules.ts";

/** A case in a repository of its own, ready to be reviewed. Nothing has been paid for it. */
export interface Staged {
  labelled: Labelled;
  session: Session;
  prepared: Prepared;
  preview: Preview;
}

/** None of the user's git settings, and nothing that says which pull request a CI job is for. */
const sealed = ({ PATH, SystemRoot, GIT_EXEC_PATH }: NodeJS.ProcessEnv): NodeJS.ProcessEnv => ({
  ...{ PATH, SystemRoot, GIT_EXEC_PATH },
  ...{ GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" },
});

const AUTHOR = { GIT_AUTHOR_NAME: "review-gate", GIT_COMMITTER_NAME: "review-gate", EMAIL: "eval@example.com" };

/** The change is left staged, so there is no commit message for a policy to show or rate. */
async function buildRepository(root: string, env: NodeJS.ProcessEnv, { base, head }: Case, rules: TeamRules) {
  const git = gitAt(root, { ...env, ...AUTHOR });
  async function lay(files: Iterable<[string, string]>): Promise<void> {
    for (const [path, source] of files) {
      await mkdir(dirname(join(root, path)), { recursive: true });
      await copyFile(source, join(root, path));
    }
    await git.run(["add", "--all", "--force"]);
  }
  await mkdir(root);
  await git.run(["init", "--initial-branch=main"]);
  for (const [path, text] of rules) await writeAtomic(join(root, path), text);
  await lay(base);
  await git.run(["commit", "--allow-empty", "--message", "Begin"]);
  for (const [path, source] of base) if (head.get(path) !== source) await rm(join(root, path));
  await lay([...head].filter(([path, source]) => base.get(path) !== source));
}

/** Findings on what a renamed file has lost go by its new name. */
async function followingRenames(labelled: Labelled, view: View): Promise<Labelled> {
  const { files } = await view.change(null);
  const renamed = new Map(files.map(({ path, before }) => [before?.path, path]));
  const moved = <P extends { file: string }>(place: P): P => ({
    ...place,
    file: renamed.get(place.file) ?? place.file,
  });
  return {
    ...labelled,
    defects: labelled.defects.map(({ places: [first, ...more], ...defect }) => ({
      ...defect,
      places: [moved(first), ...more.map(moved)],
    })),
    acceptable: labelled.acceptable.map((each) => ({ ...each, place: moved(each.place) })),
  };
}

/**
 * The case's session has a state folder of its own, so its ledger starts empty and goes with the scratch folder. It
 * shares the command's Temporal connection, whose worker keeps the memo in the user's state folder.
 */
export async function stageCase(
  parent: Session,
  scratch: string,
  each: Case,
  { rules, options }: { rules: TeamRules; options: ReviewOptions },
): Promise<Staged> {
  const { name } = each.labelled;
  const isOwn = (path: string) => each.base.has(path) || each.head.has(path);
  const kept = abridged([...rules.keys()].filter(isOwn));
  try {
    const home = await mkdtemp(join(scratch, "case-"));
    const [cwd, env] = [join(home, "repository"), sealed(parent.env)];
    await buildRepository(cwd, env, each, new Map([...rules].filter(([path]) => !isOwn(path))));
    const repository = await openRepository(cwd, env);
    const session = { ...parent, cwd, env, home, repository: async () => repository };
    const prepared = await prepare(session, { ...options, staged: true });
    if (prepared.base.tree === prepared.head.tree) throw new GateError("it changes nothing. Put files in change/.");
    const { notices, ...previewed } = await previewChange(session, prepared);
    // That a case's change to the rules does not apply is the point of such a case.
    const expected = await passedOverRules(prepared.view);
    const own = kept ? [`The case ${name} has its own ${kept}, which applied there in place of yours.`] : [];
    const preview = { ...previewed, notices: [...notices.filter((notice) => !expected.includes(notice)), ...own] };
    return { labelled: await followingRenames(each.labelled, prepared.view), session, prepared, preview };
  } catch (error) {
    throw new GateError(`In the case ${name}: ${messageOf(error)}`, { cause: error });
  }
}
