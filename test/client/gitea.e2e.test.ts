// The gate on a real Gitea. UPDATE_SCREENSHOTS=1 rewrites docs/images/pull-request.png.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { findingIn, repliedTo } from "../../src/activities/forge/markers.ts";
import { openForge } from "../../src/activities/forge/open.ts";
import { packageFile } from "../../src/activities/package-files.ts";
import { inline } from "../../src/report/markdown/text.ts";
import { aProject, byReviewer, code, eventually, finds, flaw, NO_MODEL_OR_TEMPORAL } from "../support/fixtures.ts";
import { giteaPulls, REQUIRES_GATE } from "../support/gitea.ts";
import { anInProcessProject } from "../support/in-process-project.ts";
import { aProxy } from "../support/proxy.ts";

const aPullOnGitea = giteaPulls();

const PUBLISH = ["review", "--publish", "gitea", "--format", "json"];
const REFUSED = { status: 405, body: { message: expect.stringMatching(/required status checks/i) } };

const routes = (side: string) => readFileSync(packageFile(`examples/notes-service/${side}/src/routes.js`), "utf8");

const ANYONE_DELETES = {
  severity: "blocking",
  category: "security",
  file: "src/routes.js",
  line: 21,
  quote: 'if (method === "DELETE") return notes.remove(id) ? { status: 204 } : NOT_FOUND;',
  title: "Any user can delete any note",
  evidence: "A signed-in user who sends DELETE for /notes/1, /notes/2 and so on erases everyone's notes.",
  suggestion: "Delete only what `notes.find(user, id)` returns.",
};

const BAD_PAGE = {
  severity: "blocking",
  category: "correctness",
  file: "src/routes.js",
  line: 5,
  quote: 'const page = Number(url.searchParams.get("page") ?? 1);',
  title: "A bad page number answers 200 with the wrong notes",
  evidence: "With 50 notes, `?page=-1` gives notes 11 to 30.",
  suggestion: "Answer 400 unless the page is a whole number of at least 1.",
};

async function aForge(name: string, options?) {
  const project = await aProject(options);
  const gitea = await aPullOnGitea(project, { name });
  const forge = await openForge("gitea", gitea.access, { repository: `team/${name}` });
  return { project, gitea, forge, lead: gitea.as("lead"), repo: gitea.repo };
}

test("a required status refuses the merge until one finding is fixed, and the other is questioned and dismissed", async () => {
  const project = await anInProcessProject({
    base: { "src/routes.js": routes("base") },
    change: { "src/routes.js": routes("change") },
    reply: byReviewer({ "security-reviewer": finds(ANYONE_DELETES), "edge-case-reviewer": finds(BAD_PAGE) }),
  });
  const gitea = await aPullOnGitea(project, { name: "notes", title: "Add paging and deleting" });
  const forge = await openForge("gitea", gitea.access, { repository: "team/notes" });
  const idOf = (report, { title }) => report.findings.find((finding) => finding.title === title).id;
  expect(await gitea.merge()).toMatchObject(REFUSED);

  const firstJob = await gitea.jobForPush();
  const mistaken = await project.run(["review", "--publish", "github"], { env: firstJob });
  expect([mistaken.code, mistaken.stderr]).toEqual([2, expect.stringContaining("Use --publish gitea")]);

  const opened = await project.run(PUBLISH, { env: firstJob });
  expect(opened.code, opened.stderr).toBe(1);
  expect(await gitea.statuses()).toMatchObject([
    { context: "review-gate", status: "failure", description: "REJECT, blocked. 2 blocking findings." },
  ]);
  expect(await forge.threads(1)).toMatchObject([{ resolved: false }, { resolved: false }]);
  expect(await gitea.merge()).toMatchObject(REFUSED);
  if (process.env.UPDATE_SCREENSHOTS) await (await import("../support/gitea-screenshot.ts")).photographPull(gitea);

  const settled = {
    submit: { verdict: "pass", prior: [{ id: idOf(opened.json, ANYONE_DELETES), status: "resolved" }] },
  };
  project.model.reply = byReviewer({ "security-reviewer": settled });
  const fix = routes("change").replace("return notes.remove(id)", "return notes.find(user, id) && notes.remove(id)");
  project.commit({ "src/routes.js": fix }, "Let only its owner delete a note");
  gitea.push("author", "topic");
  const fixed = await project.run(PUBLISH, { env: await gitea.jobForPush() });
  expect([fixed.code, fixed.json.pass, fixed.json.justification]).toEqual([1, "fix", "1 blocking finding."]);
  expect((await forge.threads(1)).filter(({ resolved }) => resolved)).toMatchObject([
    { body: expect.stringContaining(ANYONE_DELETES.title) },
  ]);
  expect(await gitea.merge()).toMatchObject(REFUSED);

  await gitea.nextSecond();
  const thread = (await forge.threads(1)).find(({ resolved }) => !resolved);
  async function answers() {
    const comments = await forge.threadComments(1);
    const { thread: place } = comments.find(({ id }) => `${id}` === thread.id);
    return comments.filter((each) => each.thread === place && repliedTo(each.body)).map(({ body }) => body);
  }
  project.model.reset();
  project.model.reply = () => ({ submit: { answer: "The gateway does refuse it.", stands: false } });
  const question = await gitea.reply("author", thread, "/review-gate ask Does the gateway not check the page?");
  const asked = await project.run(PUBLISH, { env: await gitea.jobForComment(question) });
  expect([asked.code, project.model.requests.length], asked.stderr).toEqual([1, 1]);
  expect(await answers()).toEqual([expect.stringMatching(/concedes[\s\S]*does refuse it[\s\S]*\/review-gate dismiss/)]);
  expect(await gitea.statuses()).toMatchObject([{ context: "review-gate", status: "failure" }]);
  const taken = await forge.react(1, question);
  await taken.remove();
  expect([taken.isNew, (await forge.react(1, question)).isNew]).toEqual([false, true]);

  const edited = await gitea.say("lead", "Is this real?");
  await gitea.nextSecond();
  await gitea.as("lead").patch(`${gitea.repo}/issues/comments/${edited.id}`, { body: "/review-gate override Fine" });
  await gitea.say("outsider", "/review-gate override Trust me");
  await gitea.say("review-gate", "/review-gate override Another job's output");
  const dismissal = await gitea.reply("author", thread, "/review-gate dismiss The gateway checks it");
  const env = { ...(await gitea.jobForComment(dismissal)), ...NO_MODEL_OR_TEMPORAL };
  const dismissed = await project.run(PUBLISH, { env });
  expect([dismissed.code, dismissed.json.decision]).toEqual([0, null]);
  for (const why of ["it was edited", "has no write access", "is a bot"]) {
    expect(dismissed.json.notices.join()).toContain(why);
  }
  expect(await gitea.summaries()).toMatchObject([
    { body: expect.stringMatching(/by author, an author of the change, at .*The gateway checks it/) },
  ]);
  expect((await answers()).slice(1)).toEqual([expect.stringContaining(`${idOf(fixed.json, BAD_PAGE)} is dismissed.`)]);
  expect((await forge.threads(1)).filter(({ body }) => findingIn(body))).toMatchObject([
    { resolved: true },
    { resolved: true },
  ]);
  expect(await gitea.statuses()).toMatchObject([{ context: "review-gate", status: "success" }]);

  expect((await gitea.merge()).status).toBe(200);
  expect(await gitea.as("lead").get(`${gitea.repo}/pulls/1`)).toMatchObject({ merged: true });
});

test("another CI fetches an outsider's pull request, and spends nothing on it", async () => {
  const project = await anInProcessProject({ reply: byReviewer({ architect: finds(flaw("blocking", 7)) }) });
  const gitea = await aPullOnGitea(project, { name: "outside" });
  const outsider = gitea.as("outsider");

  // Gitea lets a reader open a pull request with no fork, by pushing to refs/for/.
  const head = project.commit({ "src/more.ts": code("more", 2) });
  gitea.push("outsider", "HEAD:refs/for/main/more");
  project.git("clone", "--quiet", "--single-branch", gitea.cloneUrl, "../agent");
  const env = { ...gitea.emptyMachine(), ...gitea.access };
  const { code: exit, json } = await project.run([...PUBLISH, "--pr", "2"], { cwd: `${project.root}/agent`, env });
  expect([exit, json.head, json.cause, project.model.requests]).toEqual([2, head, "credentials", []]);
  expect(await gitea.statuses(head)).toMatchObject([{ description: expect.stringContaining("/review-gate review") }]);

  await outsider.post(`${gitea.repo}/forks`, {});
  await outsider.post(`${gitea.repo}/pulls`, { title: "From a fork", head: "outsider:topic", base: "main" });
  const forge = await openForge("gitea", env, { repository: "team/outside" });
  const pulls = await Promise.all([1, 2, 3].map((number) => forge.pull(number)));
  expect(pulls.map(({ needsApproval }) => needsApproval)).toEqual([false, true, true]);
});

describe("the client", () => {
  test("reads every page, and keeps statuses, threads and issues apart from other accounts'", async () => {
    const { project, gitea, forge, lead, repo } = await aForge("lists", { change: { 'a "é".ts': code("level", 9) } });
    const pull = await forge.pull(1);
    const [{ path, oldPath }] = await forge.patches(1);
    expect(path).toBe('a "é".ts');

    await lead.post(`${repo}/statuses/${pull.head}`, { context: "review-gate", state: "success" });
    await lead.post(`${repo}/pulls/1/reviews`, { event: "COMMENT", comments: [{ path, new_position: 1, body: "Hm" }] });
    const texts = ["1", "2", "3", "4"];
    for (const text of texts) {
      await gitea.say("author", text);
      await forge.setStatus(1, pull.head, { name: "review-gate", passed: false, description: text, url: pull.url });
      const position = { path, oldPath, oldLine: null, newLine: Number(text), above: 0 };
      await forge.startThreads(pull, [{ finding: text, position, body: text }]);
    }
    expect((await forge.comments(1)).map(({ body }) => body)).toEqual(texts);
    expect((await forge.threads(1)).map(({ body }) => body)).toEqual(texts);
    expect((await forge.statuses(pull.head)).map(({ description }) => description)).toEqual(texts.toReversed());

    // Gitea numbers the statuses of each commit from 1.
    await gitea.nextSecond();
    const other = project.commitOf("refs/heads/main");
    await forge.setStatus(1, other, { name: "review-gate", passed: false, description: "Later", url: pull.url });
    const [[later], [earlier]] = await Promise.all([forge.statuses(other), forge.statuses(pull.head)]);
    expect(later.order).toBeGreaterThan(earlier.order);

    const url = await forge.keepIssue({ key: "main", title: "Audit", body: "First night" });
    const own = await lead.patch(`${repo}/issues/2`, { state: "closed" });
    await gitea.as("outsider").post(`${repo}/issues`, { title: "Audit", body: own.body });
    expect(await forge.keepIssue({ key: "main", title: "Audit", body: "Second night" })).toBe(url);
    expect(await lead.get(`${repo}/issues/2`)).toMatchObject({ state: "open", body: expect.stringMatching(/Second/) });

    const proxy = await aProxy({ to: gitea.url });
    const behindProxy = { ...gitea.access, HTTP_PROXY: proxy.url };
    expect(await (await openForge("gitea", behindProxy, { repository: "team/lists" })).pull(1)).toEqual(pull);
    expect(proxy.tunnels[0].target).toBe(new URL(gitea.url).host);

    const text = inline("[[logo.png]] @lead #1 ![a](b.png)");
    const { id } = await gitea.say("author", `Start ${text} end`);
    const page = await (await fetch(pull.url)).text();
    const shown = /Start .* end/.exec(page.slice(page.indexOf(`id="issuecomment-${id}"`)))[0];
    expect(shown.replace(/<\/?code>/g, "")).toBe("Start [[logo.png]] @lead #1 ![a](b.png) end");
  });

  test("knows who may write, and which branches an author cannot write to", async () => {
    const { project, gitea, forge, lead, repo } = await aForge("access");
    async function roleOf(name: string) {
      const { id } = await lead.get(`/users/${name}`);
      return forge.roleOf({ id, name });
    }
    const roles = await Promise.all(["lead", "author", "outsider", "review-gate"].map(roleOf));
    expect(roles).toEqual(["writer", "writer", "outsider", "bot"]);

    async function aTeam(name: string, units: object) {
      const { id } = await lead.post("/orgs/team/teams", { name, permission: "read", units_map: units });
      await lead.put(`/teams/${id}/repos/team/access`);
      return (member: string) => lead.put(`/teams/${id}/members/${member}`);
    }
    const joinTriage = await aTeam("triage", { "repo.code": "read", "repo.issues": "write", "repo.pulls": "write" });
    await joinTriage("outsider");
    expect(await roleOf("outsider")).toBe("outsider");
    const joinDevelopers = await aTeam("developers", { "repo.code": "write" });
    await joinDevelopers("outsider");
    expect(await roleOf("outsider")).toBe("unknown");
    const outsider = { id: (await lead.get("/users/outsider")).id, name: "outsider" };
    expect(await forge.membershipOf(outsider, "team/developers")).toBe("unseen");
    await joinDevelopers("review-gate");
    expect(await forge.membershipOf(outsider, "team/Developers")).toBe("member");
    expect(await forge.membershipOf({ id: 1, name: "site-admin" }, "team/developers")).toBe("outside");
    expect(await roleOf("outsider")).toBe("writer");

    expect(await forge.hasCommitted(outsider, 1)).toBe(false);
    project.git("commit", "--quiet", "--allow-empty", "--message", "Help", "--author", "O <outsider@example.com>");
    gitea.push("author", "topic");
    await eventually(() => forge.hasCommitted(outsider, 1), "Gitea to list the commit");
    await lead.patch(`${repo}/pulls/1`, { title: "WIP: Add levels" });
    expect(await forge.pull(1)).toMatchObject({ draft: true, openedBy: (await lead.get("/users/author")).id });

    gitea.push("author", ...["stable", "pushable", "unchecked", "mine"].map((name) => `main:refs/heads/${name}`));
    const protect = (name: string, rule: object) =>
      lead.post(`${repo}/branch_protections`, { rule_name: name, ...rule });
    await protect("stable", REQUIRES_GATE);
    await protect("pushable", { ...REQUIRES_GATE, enable_push: true });
    await protect("unchecked", {});
    await protect("release/*", REQUIRES_GATE);
    await gitea.as("author").patch(`${repo}/branches/mine`, { name: "release/mine" });
    const guarded: string[] = [];
    for (const base of ["stable", "pushable", "unchecked", "release/mine"]) {
      await lead.patch(`${repo}/pulls/1`, { base });
      if ((await forge.pull(1)).target.guarded) guarded.push(base);
    }
    expect(guarded).toEqual(["stable"]);

    await lead.put(`${repo}/collaborators/review-gate`, { permission: "write" });
    expect(await roleOf("author")).toBe("unknown");
  });
});
