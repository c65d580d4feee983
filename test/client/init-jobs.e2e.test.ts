import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { TEMPORAL_VERSION } from "../../src/worker/server/release.ts";
import { byReviewer, finds, flaw, scratchFolder, script } from "../support/fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { anInProcessPull } from "../support/in-process-pull.ts";
import { runScripts, scriptOf, WORKFLOW, yamlIn } from "../support/jobs.ts";
import { useSharedServer } from "../support/shared-server.ts";

const GITEA_WORKFLOW = ".gitea/workflows/review-gate.yml";
const templateAt = (path: string) => parse(readFileSync(path, "utf8"));

const steps = {
  workflow: templateAt("templates/github/review-gate.yml").jobs.publish.steps,
  action: templateAt("action.yml").runs.steps,
};

/** Runs `init` on main and commits its files there, in a project whose git settings would drop or alter a tarball. */
async function mergeInit(project, ...flags: string[]): Promise<void> {
  project.git("switch", "--quiet", "main");
  project.write({ ".gitignore": "*.tgz\n", ".gitattributes": "*.tgz text eol=lf\n" });
  await project.run(["init", ...flags]);
  project.commit();
  project.git("rebase", "--quiet", "main", "topic");
}

/** Saves a job the start of a server of its own. */
async function onSharedServer(env: NodeJS.ProcessEnv): Promise<NodeJS.ProcessEnv> {
  (await useSharedServer()).linkTo(env);
  return env;
}

/** An empty runner. Its npm has no registry: it notes how it was called, and links to this project's dependencies. */
function aRunner(project) {
  const root = scratchFolder();
  const lines = [
    `echo "$@" >> "${root}/npm-arguments"`,
    `if [ "$1" = pack ]; then exec cp "${project.dir}/.gitea/review-gate/review-gate.tgz" gate-1.0.0.tgz; fi`,
    `cmp package-lock.json "${resolve("package-lock.json")}" && ln -s "${resolve("node_modules")}" .`,
  ];
  script(join(root, "bin", "npm"), lines.join("\n"));
  const cwd = join(root, "build");
  mkdirSync(cwd);
  const env = {
    ...project.env,
    PATH: [join(root, "bin"), project.env.PATH].join(delimiter),
    TMPDIR: root,
    RUNNER_TEMP: root,
  };
  return { root, cwd, env, npmArguments: () => readFileSync(join(root, "npm-arguments"), "utf8") };
}

test("the GitHub job installs the copy that its workflow names, whatever a pull request puts in its place", async () => {
  const { project, host } = await anInProcessPull("github");
  await mergeInit(project, "--github");
  const job = yamlIn(project, WORKFLOW).jobs.publish;
  const head = project.commit({ ".github/review-gate/review-gate.tgz": "another package", ".npmrc": "registry=x\n" });
  project.git("update-ref", "refs/pull/7/head", head);
  const { cwd, env, npmArguments } = aRunner(project);
  project.git("clone", "--quiet", "--no-local", "--single-branch", "--branch", "main", ".", cwd);

  const scripts = ["Fetch the change", "Install the gate", "Review"].map((name) => scriptOf(job.steps, name));
  const variables = { ...env, ...job.env, ...host.job("issue_comment"), WANTED: "refs/pull/7/head" };
  const { exit, output } = await runScripts(scripts, { cwd, env: await onSharedServer(variables) });
  expect([exit, host.status()?.passed], output).toEqual([0, true]);
  expect(npmArguments()).toMatch(/^ci --omit=dev --ignore-scripts/);
});

test("the GitLab job works in a branch pipeline with nothing checked out, and names what it lacks", async () => {
  const reply = byReviewer({ architect: finds(flaw("blocking", 7)) });
  const { project, host } = await anInProcessPull("gitlab", { reply });
  await mergeInit(project, "--gitlab");
  const job = yamlIn(project, ".gitlab/review-gate.yml")["ai-review"];
  const { cwd, env } = aRunner(project);
  project.git("init", "--quiet", cwd);
  project.git("-C", cwd, "remote", "add", "origin", project.dir);
  const variables = { ...env, ...host.job("branch"), REVIEW_GATE_PACKAGE: job.variables.REVIEW_GATE_PACKAGE };
  await onSharedServer(variables);
  const runWith = (more = {}) => runScripts(job.script, { cwd, env: { ...variables, ...more } });

  const unprotected = await runWith({ GITLAB_TOKEN: "", ANTHROPIC_API_KEY: "" });
  expect(unprotected).toEqual({
    exit: 2,
    output: expect.stringMatching(/API_KEY.*Protect.*\n.*GITLAB_TOKEN.*Protect/),
  });
  const uncommitted = await runWith({ REVIEW_GATE_PACKAGE: "1".repeat(40) });
  expect(uncommitted).toEqual({ exit: 2, output: expect.stringContaining("lacks the packed gate") });

  const { exit, output } = await runWith();
  expect([exit, host.status()?.description], output).toEqual([1, "REJECT, blocked. 1 blocking finding."]);
});

test("the GitLab job makes no pipeline of its own, and lets none of a branch succeed without it", () => {
  const { stage, needs, rules } = templateAt("templates/gitlab/review-gate.yml")["ai-review"];
  expect([stage, needs]).toEqual([".post", []]);
  expect(rules.at(-1)).toEqual({ if: "$CI_COMMIT_BRANCH", when: "manual", allow_failure: false });
});

test.each([
  ["its packed copy", [], /^ci /],
  ["a named package", ["--package", "@team/gate@1.0.0"], /^pack .* @team\/gate@1.0.0\nci /],
])("the Gitea job fetches a pull request and installs %s, with no action and no checkout", async (_, flags, calls) => {
  const project = await anInProcessProject();
  await mergeInit(project, "--gitea");
  // The runner's npm hands out the copy that was just committed, as the named package.
  if (flags.length > 0) await project.run(["init", "--gitea", "--force", ...flags]);
  const job = yamlIn(project, GITEA_WORKFLOW).jobs.publish;
  const { root, cwd, env, npmArguments } = aRunner(project);
  const served = join(root, "team", "meter.git");
  project.git("clone", "--quiet", "--bare", "--single-branch", "--branch", "main", ".", served);
  project.git("push", "--quiet", served, "topic:refs/pull/7/head");

  const scripts = ["Fetch the change", "Install the gate"].map((name) => scriptOf(job.steps, name));
  const probe = 'ls; git cat-file -t "$HEAD"; "$(cut -d= -f2 "$GITHUB_OUTPUT")" --version';
  const variables = {
    ...env,
    ...job.env,
    GITHUB_SERVER_URL: `file://${root}/`,
    GITHUB_REPOSITORY: "team/meter",
    GITHUB_OUTPUT: join(root, "output"),
    NUMBER: "7",
    HEAD: project.git("rev-parse", "topic"),
  };
  const { output } = await runScripts([...scripts, probe], { cwd, env: variables });
  expect(output).toMatch(/^commit\n\d+\.\d+\.\d+\n/);
  expect(npmArguments()).toMatch(calls);
  expect(job.steps.filter(({ uses }) => uses)).toEqual([]);
});

test("the action's script works for a comment, with the default branch checked out", async () => {
  const { project, host } = await anInProcessPull("github");
  const cwd = join(project.root, "build");
  project.git("clone", "--quiet", "--no-local", "--single-branch", "--branch", "main", ".", cwd);
  project.git("update-ref", "refs/pull/7/head", "topic");
  const scripts = ["Fetch the change", "Review"].map((name) => scriptOf(steps.action, name));
  const inputs = { WANTED: "refs/pull/7/head", MORE: "--format\nmarkdown --gated\n", GITHUB_ACTION_PATH: resolve(".") };
  const env = await onSharedServer({ ...project.env, ...host.job("issue_comment"), ...inputs });
  const { exit, output } = await runScripts(scripts, { cwd, env });
  expect([exit, host.status()?.passed, output]).toEqual([0, true, expect.stringContaining("# Review: ")]);
});

test.each(Object.entries(steps))(
  "the %s checks out only the default branch, expands nothing in a shell, and restores no actions/cache entry",
  (_, all) => {
    const checkouts = all.filter(({ uses }) => uses?.startsWith("actions/checkout"));
    expect(checkouts.map((step) => step.with.ref)).toEqual([
      expect.stringContaining("github.event.repository.default_branch"),
    ]);
    expect(all.filter(({ run }) => run?.includes("{{"))).toEqual([]);
    expect(all.filter(({ uses }) => uses?.startsWith("actions/cache"))).toEqual([]);
  },
);

test("the workflow and the action carry the cache in the same way", () => {
  const cacheSteps = (all) => all.filter(({ name }) => /^(Restore|Save) /.test(name));
  expect(cacheSteps(steps.workflow)).toHaveLength(3);
  expect(cacheSteps(steps.action)).toEqual(cacheSteps(steps.workflow));
});

test.each([
  ["a push, a comment or a relay", { NUMBER: "7", QUEUE_BRANCH: "" }],
  ["a merge queue", { NUMBER: "", QUEUE_BRANCH: "refs/heads/gh-readonly-queue/pr-1-a/pr-7-882ef145c493" }],
])("the job for %s restores the pull request's own turns", async (_, event) => {
  const root = scratchFolder();
  const gh = 'case "$1 $2" in api*name=review-gate-memo-7) echo 41 ;; "run download") echo "$@" ;; esac';
  script(join(root, "bin", "gh"), gh);
  const env = {
    ...event,
    PATH: [join(root, "bin"), process.env.PATH].join(delimiter),
    CACHE: "cache",
    GITHUB_OUTPUT: "output",
    RUNNER_OS: "Linux",
    RUNNER_ARCH: "X64",
  };
  const result = await runScripts([scriptOf(steps.workflow, "Restore the cache")], { cwd: root, env });
  expect(result).toEqual({ exit: 0, output: "run download 41 --name review-gate-memo-7 --dir cache/memo\n" });
  expect(readFileSync(join(root, "output"), "utf8")).toBe(
    `memo=review-gate-memo-7\nmissing-temporal=review-gate-temporal-${TEMPORAL_VERSION}-Linux-X64\n`,
  );
});

/** Every workflow that `init` can write, with both ways of installing, in one folder. */
async function allWorkflows(): Promise<string> {
  const project = await anInProcessProject();
  const folder = join(scratchFolder(), ".github", "workflows");
  mkdirSync(folder, { recursive: true });
  const files = { github: WORKFLOW, gitea: GITEA_WORKFLOW, relay: ".github/workflows/review-gate-relay.yml" };
  project.write({ ".gitea/workflows/tests.yml": "" });
  for (const [way, flags] of Object.entries({ packed: [], npm: ["--package", "@team/gate@1.0.0"] })) {
    await project.run(["init", "--github", "--gitea", "--force", ...flags]);
    for (const [name, path] of Object.entries(files)) {
      writeFileSync(join(folder, `${name}-${way}.yml`), readFileSync(join(project.dir, path)));
    }
  }
  return folder;
}

test("actionlint accepts the workflows, and the action's steps", async ({ skip }) => {
  if (spawnSync("actionlint", ["-version"]).error) skip("actionlint is not on PATH");
  const folder = await allWorkflows();
  // It reads no composite action, so the steps go into a workflow that has the same inputs.
  const inputs = Object.keys(templateAt("action.yml").inputs).map((name) => [name, { type: "string" }]);
  const on = { workflow_call: { inputs: Object.fromEntries(inputs) } };
  const asWorkflow = { on, jobs: { action: { "runs-on": "ubuntu-latest", steps: steps.action } } };
  writeFileSync(join(folder, "action.yml"), stringify(asWorkflow));
  const options = { cwd: folder, encoding: "utf8" } as const;
  const { status, stdout, stderr } = spawnSync("actionlint", ["-verbose", ...readdirSync(folder)], options);
  expect([status, stdout, stderr]).toEqual([0, "", expect.stringContaining("0 errors in 7 files")]);
});

test("zizmor finds nothing in the workflows or the action", async ({ skip }) => {
  if (spawnSync("zizmor", ["--version"]).error) skip("zizmor is not on PATH");
  const args = ["--offline", "--strict-collection", await allWorkflows(), "action.yml"];
  const { status, stdout, stderr } = spawnSync("zizmor", args, { encoding: "utf8" });
  expect([status, stdout, stderr.match(/completed/g)?.length]).toEqual([0, expect.stringContaining("No findings"), 7]);
});
