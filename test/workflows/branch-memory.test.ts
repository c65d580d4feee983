// What a branch remembers when its reviews see only a part of it, overlap, or run under another name.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { aLatch, byReviewer, code, codeLine, eventually, finds, flaw, PASS, REVIEW } from "../support/fixtures.ts";
import { aGate, resolving } from "../support/in-process.ts";
import { anInProcessProject } from "../support/in-process-project.ts";

const NO_OPTIONS = { base: undefined };
const app = (lines) => ({ "src/app.ts": code("level", lines) });
const blocks = (line, more?) => byReviewer({ architect: finds(flaw("blocking", line, more)) });
const open = ({ findings }) =>
  findings.filter(({ status }) => status === "open").map(({ id, line }) => `${id} ${line}`);
const paths = ({ files }) => files.map(({ path }) => path).sort();

/** A session learns the branch's name once, so a review after a switch needs a command of its own. */
const reviewByCommand = async (gate) => (await gate.run(["review", "--format", "json"])).json;

/** A branch with a blocker on line 9, whose reviewers will never find it again. */
async function blocked() {
  const gate = await aGate({ reply: blocks(9) });
  await gate.review(NO_OPTIONS);
  gate.model.reply = () => PASS;
  return gate;
}

describe("a review with no options", () => {
  test("keeps a blocked branch blocked after an uncommitted edit", async () => {
    const gate = await blocked();
    gate.write({ "src/other.ts": "// Later.\n" });
    const report = await gate.review(NO_OPTIONS);
    expect(report.outcome).toBe("blocked");
    expect(paths(report)).toEqual(["src/app.ts", "src/other.ts"]);
    expect(open(report)).toEqual(["CR-001 9"]);
  });

  test("takes its rules from the base, and not from the branch's commits", async () => {
    const gate = await blocked();
    gate.commit({ ".review-gate.yaml": "failOn: never\n" });
    gate.write({ "src/other.ts": "// Later.\n" });
    expect((await gate.review(NO_OPTIONS)).outcome).toBe("blocked");
  });

  test("on the default branch covers what is not pushed, and fails if none of several branches is the default", async () => {
    const gate = await aGate();
    gate.git("switch", "--quiet", "main");
    gate.write({ "draft.ts": "export {};\n" });
    expect(paths(await gate.review(NO_OPTIONS))).toEqual(["draft.ts"]);
    gate.git("update-ref", "refs/remotes/origin/main", "main");
    gate.commit();
    gate.write({ "later.ts": "export const later = 1;\n" });
    expect(paths(await gate.review(NO_OPTIONS))).toEqual(["draft.ts", "later.ts"]);

    gate.git("update-ref", "-d", "refs/remotes/origin/main");
    gate.git("branch", "--move", "main", "release");
    await expect(gate.review(NO_OPTIONS)).rejects.toThrow(/no default branch.*--base.*--uncommitted/);
    gate.git("branch", "-D", "topic");
    expect(paths(await reviewByCommand(gate))).toEqual(["later.ts"]);
  });

  test("keeps a fix that is not committed, and asks again once it is discarded", async () => {
    const gate = await blocked();
    const fixed = code("level", 40).replace(codeLine("level", 2), "guard(samples);");
    gate.write({ "src/app.ts": fixed });
    gate.model.reply = resolving;
    expect((await gate.review(NO_OPTIONS)).outcome).toBe("passed");
    gate.model.reply = () => PASS;
    gate.write({ "src/app.ts": `${fixed}// More.\n` });
    expect((await gate.review(NO_OPTIONS)).outcome).toBe("passed");
    gate.write(app(41));
    expect(open(await gate.review(NO_OPTIONS))).toEqual(["CR-001 9"]);
  });
});

describe("a review of part of the branch", () => {
  const parts = {
    "--uncommitted": () => ({ ...NO_OPTIONS, uncommitted: true }),
    "--staged": (gate) => {
      gate.git("add", "--all");
      return { ...NO_OPTIONS, staged: true };
    },
    "--base": (gate) => {
      gate.commit();
      return { base: "HEAD~1" };
    },
    "--pre-push": (gate) => {
      const remoteId = gate.git("rev-parse", "HEAD");
      return { ...NO_OPTIONS, push: { localId: gate.commit(), remoteRef: "refs/heads/topic", remoteId } };
    },
  };

  test.each(Object.keys(parts))("%s closes nothing in the rest, and its own findings are kept", async (name) => {
    const gate = await blocked();
    gate.write({ "src/other.ts": code("level", 5).replaceAll("gain", "bias") });
    gate.model.reply = blocks(3, { file: "src/other.ts", quote: "level3 = clamp" });
    const part = await gate.review(parts[name](gate));
    expect([paths(part), part.findings.map(({ id }) => id)]).toEqual([["src/other.ts"], ["CR-002"]]);
    expect(part.notices.join()).toMatch(/Still open in the rest.*CR-001/);

    gate.write(app(41));
    gate.model.reply = (request) => (request.text.includes("CR-002") ? PASS : resolving(request));
    await gate.review(parts[name](gate));
    gate.model.reply = () => PASS;
    expect(open(await gate.review(NO_OPTIONS)).sort()).toEqual(["CR-001 9", "CR-002 3"]);
  });

  test("--base cannot close what was found in the uncommitted work that it leaves out", async () => {
    const gate = await aGate({ reply: blocks(41) });
    gate.write(app(41));
    await gate.review(NO_OPTIONS);
    gate.model.reply = resolving;
    expect((await gate.review()).outcome).toBe("passed");
    gate.write(app(42));
    gate.model.reply = () => PASS;
    expect(open(await gate.review(NO_OPTIONS))).toEqual(["CR-001 41"]);
  });

  test("--base inherits a finding from work that has since been committed, whatever else is uncommitted", async () => {
    const gate = await aGate({ reply: blocks(41) });
    gate.write(app(41));
    await gate.review(NO_OPTIONS);
    gate.commit(app(42));
    gate.write({ "notes.txt": "Later.\n" });
    gate.model.reply = () => PASS;
    expect(open(await gate.review())).toEqual(["CR-001 41"]);
  });

  test("leaves the whole review's question open, also from the typed client", async () => {
    const project = await anInProcessProject({ reply: blocks(9) });
    const { id } = (await project.review()).json;
    project.model.reply = () => PASS;
    project.write({ "src/other.ts": "// Later.\n" });
    const client = createClient({ cwd: project.dir, env: project.env });
    const part = await client.startReview({ uncommitted: true }).report;
    expect([part.outcome, paths(part)]).toEqual(["passed", ["src/other.ts"]]);
    expect((await client.status()).map((gate) => gate.id)).toEqual([id]);
  });
});

describe("a blocker stays open", () => {
  const moves = {
    "renaming the branch": ["branch", "--move", "renamed"],
    "branching off": ["switch", "--quiet", "--create", "next"],
    "detaching the head": ["switch", "--quiet", "--detach"],
  };
  const edits = {
    "a commit": (gate) => gate.commit(app(41)),
    "an amendment": (gate) => {
      gate.write(app(41));
      gate.git("commit", "--quiet", "--all", "--amend", "--no-edit");
    },
    "a rebase": (gate) => {
      const tree = gate.git("rev-parse", "main^{tree}");
      gate.git("branch", "--force", "main", gate.git("commit-tree", tree, "-p", "main", "-m", "Move on"));
      gate.git("rebase", "--quiet", "main");
      gate.commit(app(41));
    },
  };
  const cases = Object.keys(moves).flatMap((move) => Object.keys(edits).map((edit) => [move, edit]));

  test.each(cases)("after %s and %s", async (move, edit) => {
    const gate = await blocked();
    gate.git(...moves[move]);
    edits[edit](gate);
    expect(open(await reviewByCommand(gate))).toEqual(["CR-001 9"]);
  });

  test("when uncommitted work moves to a new branch, but not on an unrelated one", async () => {
    const gate = await aGate({ change: null, reply: blocks(9) });
    gate.write(app(40));
    await reviewByCommand(gate);
    gate.model.reply = () => PASS;
    gate.git("switch", "--quiet", "--create", "next");
    gate.commit(app(41));
    expect(open(await reviewByCommand(gate))).toEqual(["CR-001 9"]);
    gate.git("switch", "--quiet", "--create", "unrelated", "main");
    gate.commit(app(42));
    expect((await reviewByCommand(gate)).findings).toEqual([]);
  });

  test("from each side of a merge, under ids of their own", async () => {
    const gate = await blocked();
    gate.git("switch", "--quiet", "--create", "side", "main");
    gate.commit({ "src/side.ts": code("side", 5) });
    gate.model.reply = blocks(3, { file: "src/side.ts", quote: codeLine("side", 3) });
    await reviewByCommand(gate);
    gate.model.reply = () => PASS;
    gate.git("merge", "--quiet", "--no-edit", "topic");
    expect(open(await reviewByCommand(gate))).toEqual(["CR-001 3", "CR-002 9"]);
  });

  test("when an older review ends late, with its id and its question", async () => {
    const project = await anInProcessProject();
    const { released, release } = aLatch();
    project.model.reply = (request) =>
      request.text.includes("level41") ? blocks(41)(request) : released.then(() => blocks(9)(request));
    const older = project.startInProcess(REVIEW).done;
    await eventually(() => project.model.asked("architect").length > 0, "the older review");
    project.commit(app(41));
    const newer = (await project.review()).json;
    release();
    expect([open(newer), open((await older).json)]).toEqual([["CR-001 41"], ["CR-002 9"]]);
    expect((await project.run(["status", "--format", "json"])).json.map(({ id }) => id)).toContain(newer.id);
    expect((await project.run(["show", "--format", "json"])).json.id).toBe(newer.id);

    project.model.reply = () => PASS;
    project.write(app(42));
    project.git("commit", "--quiet", "--all", "--amend", "--no-edit");
    expect(open((await project.review()).json)).toEqual(["CR-001 41", "CR-002 9"]);
  });

  test("among 2,000 records with no origin, each of which is opened only once", async () => {
    const gate = await blocked();
    const [repository] = readdirSync(join(gate.home, "ledger"));
    const folder = join(gate.home, "ledger", repository, "review");
    const [name] = readdirSync(folder);
    const { origin: _, ...record } = JSON.parse(readFileSync(join(folder, name), "utf8"));
    writeFileSync(join(folder, name), JSON.stringify(record));
    rmSync(`${folder}.index`, { force: true });
    const others = Array.from({ length: 2000 }, (_, i) => join(folder, `${1e12 + i}_other_none_${i}.json`));
    for (const [i, path] of others.entries()) {
      const basis = { ...record.content.basis, track: `other${i}`, headTree: `tree${i}` };
      writeFileSync(path, JSON.stringify({ ...record, content: { ...record.content, head: `head${i}`, basis } }));
    }
    gate.git("switch", "--quiet", "--create", "next");
    gate.commit(app(41));
    expect(open(await reviewByCommand(gate))).toEqual(["CR-001 9"]);

    for (const path of others) writeFileSync(path, "Opening this would fail.");
    gate.commit(app(42));
    expect(open(await reviewByCommand(gate))).toEqual(["CR-001 9"]);
  });
});

test("show, fix, dismissals and the question follow a renamed branch", async () => {
  const project = await anInProcessProject({
    reply: byReviewer({ architect: finds(flaw("blocking", 3), flaw("blocking", 30)) }),
  });
  const { id } = (await project.review()).json;
  await project.run(["decide", id, "dismiss", "CR-001", "--reason", "Checked"]);
  project.git("branch", "--move", "renamed");
  expect((await project.run(["show", "--format", "json"])).json.id).toBe(id);
  expect((await project.run(["fix", "--all", "--format", "json"])).json.report).toBe(id);

  project.commit(app(41));
  const next = (await project.review()).json;
  expect(open(next)).toEqual(["CR-002 30"]);
  expect((await project.run(["status", "--format", "json"])).json.map((gate) => gate.id)).toEqual([next.id]);
});
