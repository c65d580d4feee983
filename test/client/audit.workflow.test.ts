import { pickBy } from "es-toolkit";
import { expect, test } from "vitest";
import { code } from "../support/fixtures.ts";
import { auditStatuses, bulky, bulkyTree, defect, filesIn, findsDefects } from "../support/fleet-trees.mjs";
import { aHost, HOSTS } from "../support/github-fixtures.ts";
import { anInProcessProject } from "../support/in-process-project.ts";

async function aProjectToAudit(change) {
  const project = await anInProcessProject({ base: { "README.md": "# Meter\n" }, change, reply: findsDefects });
  async function audit(...args) {
    project.model.reset();
    const { code, json, stderr } = await project.run(["audit", "--format", "json", ...args]);
    const asked = project.model.requests.filter(({ warmUp }) => !warmUp);
    return {
      code,
      stderr,
      ...json,
      read: [...new Set(asked.flatMap(filesIn))].filter((path) => path.includes("unit")).sort(),
    };
  }
  return { ...project, audit };
}

test("a file that was not read resolves nothing", async () => {
  const names = ["refused", "excluded", "binary", "deleted"];
  const project = await aProjectToAudit(Object.fromEntries(names.map((name) => [`${name}/unit`, bulky(name, name)])));
  const first = await project.audit();
  expect([first.code, first.audit.new]).toEqual([1, 4]);
  expect(first.stderr).toMatch(/^security-reviewer .*done, .*\$0\.\d*[1-9]/m);
  expect(first.reviewers.map(({ name }) => name).sort()).toEqual(["edge-case-reviewer", "security-reviewer"]);
  expect(await project.audit()).toMatchObject({ code: 0, read: [], audit: { new: 0, persisting: 4 } });

  project.commit({
    "refused/unit": bulky("refused"),
    "binary/unit": Buffer.alloc(150_000),
    "deleted/unit": null,
    ".review-gate.yaml": "exclude: [excluded/**]\n",
  });
  project.model.reply = (request) =>
    filesIn(request).includes("refused/unit") ? { text: "No.", stopReason: "refusal" } : findsDefects(request);
  const second = await project.audit();
  expect([second.code, second.cause]).toEqual([2, "refusal"]);
  expect(auditStatuses(second)).toMatchObject({ refused: "persisting", excluded: "persisting", binary: "persisting" });
  expect(second.files).toContainEqual(expect.objectContaining({ path: "refused/unit", status: "unreviewed" }));

  project.model.reply = findsDefects;
  const third = await project.audit();
  expect(third).toMatchObject({ code: 0, read: ["refused/unit"] });
  expect(auditStatuses(third)).toMatchObject({ refused: "resolved", excluded: "persisting", binary: "persisting" });
  expect([second, third].map((each) => auditStatuses(each).deleted)).toContain("resolved");
});

test("an unchanged shard is read again by another model, and only then", async () => {
  const project = await aProjectToAudit({ "a/unit.ts": code("a", 5) });
  await project.audit();
  expect((await project.audit()).read).toEqual([]);
  expect((await project.audit("--model", "opus")).read).toEqual(["a/unit.ts"]);
});

test("the budget is a ceiling, and the shards that have waited longest come first", async () => {
  const tree = bulkyTree(6);
  const paths = Object.keys(tree);
  const project = await aProjectToAudit(tree);
  const audit = async () => {
    const report = await project.audit("--budget", "0.9", "--fail-on", "never");
    expect(report.usage.costUsd).toBeLessThanOrEqual(0.9);
    return {
      ...report,
      whole: report.files.filter(({ path, status }) => status === "reviewed" && path in tree).length,
    };
  };
  const first = await audit();
  expect([first.code, first.cause]).toEqual([2, "budget"]);
  expect(first.whole).toBeGreaterThan(0);
  expect(first.whole).toBeLessThan(5);
  expect(first.audit.coverage).toMatchObject({ files: 7, filesRead: first.whole + 1, shardsRead: first.whole });
  expect(first.read).toEqual(paths.slice(0, first.read.length));

  project.commit({ [paths[0]]: bulky("edited") });
  const second = await audit();
  expect(second.read).not.toContain(paths[0]);
  expect(second.files.find(({ path }) => path === paths[first.whole]).status).toBe("reviewed");
  expect(auditStatuses(second).defect0).toBe("persisting");
});

test.each(HOSTS)("--publish %s keeps one issue up to date, also after a failure", async (name) => {
  const project = await anInProcessProject({
    change: { "src/a.ts": defect("first") + code("a", 5) },
    reply: findsDefects,
  });
  const host = await aHost(name, project);
  const env = pickBy(host.job(), (_, variable) => /TOKEN|URL|REPOSITORY|PROJECT_ID/.test(variable));
  const audit = (more = {}) => project.run(["audit", "src/", "--publish", name], { env: { ...env, ...more } });

  expect((await audit()).code).toBe(1);
  expect(host.issues).toMatchObject([{ body: expect.stringContaining("first runs its input") }]);

  project.commit({ ".review-gate.yaml": "polcy: team\n" });
  expect((await audit()).code).toBe(2);
  expect(host.issues).toMatchObject([{ body: expect.stringMatching(/audit failed[\s\S]*polcy/) }]);

  project.commit({ ".review-gate.yaml": null });
  const denied = await audit({ GITHUB_TOKEN: "wrong-token", GITLAB_TOKEN: "wrong-token" });
  expect([denied.code, denied.stdout]).toEqual([2, expect.stringContaining("1 persisting")]);
  expect((await audit()).code).toBe(0);
  expect(host.issues).toMatchObject([{ body: expect.stringContaining("1 persisting") }]);
});
