import { describe, expect, test } from "vitest";
import { guidesOf } from "../../../../src/activities/change/shard-text.ts";
import { planGuides } from "../../../../src/activities/plan/briefs.ts";
import { listGuides } from "../../../../src/activities/rules/guides/listing.ts";
import { sizeNotices } from "../../../../src/activities/rules/guides/select.ts";
import { aRepository, aToken, shortenMatchingTime } from "../../../support/snapshot-fixture.ts";

const CONFIG = ".review-gate.yaml";
const CHANGE = { "src/a.ts": "a\n" };

const rule = (frontMatter, text) => `---\n${frontMatter}\n---\n${text}\n`;
const titlesIn = ({ shards }) => shards[0].context.match(/(?<=^# Guide: ).*/gm);
const guardsIn = ({ files }) =>
  files
    .filter(({ risks, status }) => status === "reviewed" && risks.some(({ guard }) => guard))
    .map(({ path }) => path);

async function passedOverIn({ rules, view, shards, snapshot }) {
  const { passedOver } = listGuides(rules, await view.tree(snapshot.rulesTree), guidesOf(shards, rules));
  return Object.fromEntries(passedOver.map(({ path, reason }) => [path, reason]));
}

test("guides come from the base, masked and once, and every other rule file is accounted for", async () => {
  const token = aToken("guide");
  const base = {
    "AGENTS.md": "Shared\n",
    ".cursorrules": "Shared",
    ".claude/rules/agents.md": "The roster\n",
    ".claude/rules/ts.md": rule("paths: src/**", `Typed, with ${token}`),
    ".cursor/rules/shared.mdc": rule("alwaysApply: true", "Shared"),
    ".cursor/rules/css.mdc": rule("globs: *.css", "Styled"),
    ".cursor/rules/notes.md": "Notes\n",
    ".coderabbit.yaml": 'reviews:\n  path_instructions:\n    - { path: "src/*", instructions: Small }\n',
    [`web/${CONFIG}`]: "failOn: never\n",
  };
  const repo = await aRepository({ base, change: { ...CHANGE, ".cursor/BUGBOT.md": "From the change\n" } });
  const seen = await repo.branch();
  expect(titlesIn(seen)).toEqual(["AGENTS.md", ".claude/rules/ts.md (for src/**)", ".coderabbit.yaml (for src/*)"]);
  expect(seen.prompt).not.toContain(token);
  expect([guardsIn(seen), seen.rules.notices]).toEqual([[".cursor/BUGBOT.md"], []]);
  expect(await passedOverIn(seen)).toEqual({
    ".cursorrules": "it repeats AGENTS.md",
    ".cursor/rules/shared.mdc": "it repeats AGENTS.md",
    ".cursor/rules/css.mdc": "it applies only to *.css",
    ".cursor/rules/notes.md": expect.stringContaining("end in .mdc"),
    ".claude/rules/agents.md": expect.stringContaining("tables of reviewers"),
    [`web/${CONFIG}`]: expect.stringContaining("at the root"),
  });

  const { sent } = planGuides(seen.rules, { path: "plan.md", text: "Restyle `web/site.css`." });
  expect(sent.map(({ path }) => path)).toEqual(["AGENTS.md", ".cursor/rules/css.mdc"]);
});

describe("imports", () => {
  test("apply where their guide does, and one that fails gets a notice", async () => {
    const base = {
      "src/CLAUDE.md": "@../docs/1.md @gone.md @../../out.md @big.md Ask @team about @types/node.\n",
      "src/big.md": "x".repeat(512 * 1024 + 1),
      "docs/1.md": "@2.md\n",
      "docs/2.md": "@3.md @1.md\n",
      "docs/3.md": "@4.md\n",
      "docs/4.md": "@5.md\n",
      "docs/5.md": "Too far\n",
      "web/CLAUDE.md": "@../docs/web.md\n",
      "docs/web.md": "For the web\n",
    };
    const seen = await (await aRepository({ base, change: CHANGE })).branch();
    const imported = [1, 2, 3, 4].map((n) => `docs/${n}.md (for files under src/)`);
    expect(titlesIn(seen)).toEqual(["src/CLAUDE.md", ...imported]);
    expect(seen.rules.notices).toEqual([
      expect.stringMatching(/@gone.md in src\/CLAUDE.md: it leads to no file/),
      expect.stringMatching(/@..\/..\/out.md in src\/CLAUDE.md: it is outside the repository/),
      expect.stringMatching(/src\/big.md: it is over the limit/),
      expect.stringMatching(/a loop \(docs\/1.md → docs\/2.md → docs\/1.md\)/),
      expect.stringMatching(/docs\/5.md: it is more than 4 imports away/),
    ]);
  });

  test("of a private, filtered or excluded file reach no prompt, even through a link", async () => {
    const base = {
      [CONFIG]: "private: [vault]\nexclude: [fixtures]",
      ".gitattributes": "crypt/* filter=crypt\n",
      "CLAUDE.md": "@vault/a.md @crypt/a.md @fixtures/a.md @to-vault/b.md @to-crypt.md @to-fixture.md\n",
      "vault/a.md": "KEPT 1 @KEPT.md\n",
      "vault/b.md": "KEPT 2\n",
      "crypt/a.md": "KEPT 3\n",
      "fixtures/a.md": "KEPT 4\n",
    };
    const repo = await aRepository({ base });
    repo.link("to-vault", "vault");
    repo.link("to-crypt.md", "crypt/a.md");
    repo.link("to-fixture.md", "fixtures/a.md");
    repo.commitToMain();
    const seen = await repo.branch();
    expect(titlesIn(seen)).toEqual(["CLAUDE.md"]);
    expect([...seen.rules.files.values(), ...seen.rules.notices].join()).not.toContain("KEPT");
    expect(Object.keys(await passedOverIn(seen))).toHaveLength(6);
  });

  test("and links show nothing that reviewers may not see, even from a personal rule file", async () => {
    const base = {
      [CONFIG]: "policy: floor\nprivate: [vault]",
      ".gitignore": "CLAUDE.md\n.cursor*\nvault/local.md\n",
      ".gitattributes": "crypt/* filter=crypt\n",
      ".env": "REGION=KEPT-in-the-north\n",
      ".scratch/notes.md": "KEPT 1 @KEPT.md\n",
      "AGENTS.md": "@.scratch/notes.md\n",
      "vault/a.md": "KEPT 2\n",
      "vault/local.md": "KEPT 3\n",
      "crypt/a.md": "KEPT 4\n",
    };
    const repo = await aRepository({ base });
    repo.link("GEMINI.md", ".env");
    repo.commitToMain();
    repo.write({ ".cursor/BUGBOT.md": base["vault/a.md"] });
    repo.link("CLAUDE.md", "vault/local.md");
    repo.link(".cursorrules", "crypt/a.md");
    const seen = await repo.branch();
    expect(titlesIn(seen)).toEqual(["AGENTS.md", "GEMINI.md"]);
    expect([seen.prompt, ...seen.rules.notices].join()).not.toContain("KEPT");
  });

  test("are guards: edited, moved, added where one is missing, or behind a link", async () => {
    const base = {
      [CONFIG]: "exclude: [docs]",
      "CLAUDE.md": "@docs/edited.md @docs/moved.md @docs/missing.md @linked/a.md\n",
      "docs/edited.md": "Edited\n",
      "docs/moved.md": "Moved\n",
      "docs/team/a.md": "Linked\n",
      "docs/rules/a.mdc": rule("alwaysApply: true", "A linked rule"),
    };
    const repo = await aRepository({ base });
    repo.link("linked", "docs/team");
    repo.link(".cursor/rules", "../docs/rules");
    repo.commitToMain();
    const edited = ["docs/edited.md", "docs/missing.md", "docs/rules/a.mdc", "docs/team/a.md"];
    repo.write(Object.fromEntries([...edited, "docs/other.md"].map((path) => [path, `Weaker ${path}\n`])));
    repo.git("mv", "docs/moved.md", "docs/away.md");
    expect(guardsIn(await repo.look()).sort()).toEqual([...edited, "docs/moved.md"].sort());
  });
});

describe("guides in the config", () => {
  test("adds files and takes them back, and a change unguards nothing by it", async () => {
    const base = {
      [CONFIG]: 'guides: ["handbook/*.md", "!handbook/old.md", "!CLAUDE.md", "!.cursor", "typo/**"]',
      "CLAUDE.md": "Taken back\n",
      ".cursor/BUGBOT.md": "Taken back too\n",
      "handbook/style.md": "Added\n",
      "handbook/old.md": "Old\n",
    };
    const edits = { "CLAUDE.md": "Edited\n", "handbook/new.md": "New\n", "handbook/style.md": "Weaker\n" };
    const repo = await aRepository({ base, change: { ...edits, [CONFIG]: 'guides: ["!**"]' } });
    const seen = await repo.branch();
    expect(seen.shards[0].context).toBe("# Guide: handbook/style.md\n> Added");
    expect(guardsIn(seen)).toEqual([CONFIG, ...Object.keys(edits)]);
    expect(Object.keys(await passedOverIn(seen))).toEqual(["CLAUDE.md", ".cursor/BUGBOT.md", "typo/**"]);
  });

  test("a file that the change itself makes a guide is a guard", async () => {
    const change = {
      [CONFIG]: "exclude: [docs]\nguides: [docs/listed.md]",
      "CLAUDE.md": "@notes/imported.md\n",
      "docs/listed.md": "Listed\n",
      "notes/imported.md": "Imported\n",
    };
    const repo = await aRepository({ base: { [CONFIG]: "exclude: [docs]" }, change });
    expect(guardsIn(await repo.branch())).toEqual(Object.keys(change));
  });

  test("a change whose own globs would match for ever is refused", async () => {
    const change = { [CONFIG]: `guides: ["${"*a".repeat(20)}*b"]`, ["a".repeat(100)]: "Text\n" };
    const repo = await aRepository({ change });
    shortenMatchingTime();
    await expect(repo.branch()).rejects.toThrow(/globs under guides .* take too long/);
  });
});

test("the largest guides are left out of a prompt that has no room, by name", async () => {
  const words = (word, kb) => `${word}\n`.repeat((kb * 1024) / (word.length + 1));
  const base = {
    "AGENTS.md": words("native", 140),
    ".claude/rules/large.md": words("large", 120),
    ".claude/rules/small.md": "Small\n",
  };
  const seen = await (await aRepository({ base, change: CHANGE })).branch();
  expect(titlesIn(seen)).toEqual(["AGENTS.md", ".claude/rules/small.md"]);
  expect(sizeNotices(guidesOf(seen.shards, seen.rules))).toEqual([expect.stringMatching(/large.md: .* 256 KB/)]);
});
