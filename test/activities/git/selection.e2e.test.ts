import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI } from "../../support/project.mjs";
import { aRepository } from "../../support/snapshot-fixture.ts";

const aBranch = () => aRepository({ base: { "src/old.ts": "old\n" }, change: { "src/topic.ts": "topic\n" } });

test.each(["-a", "src/old.ts"])("a pre-commit hook sees what `git commit %s` will commit", async (argument) => {
  const repo = await aBranch();
  const output = join(repo.root, "preview.json");
  const command = `"${process.execPath}" "${CLI}" review --staged --dry-run --format json > "${output}"`;
  repo.script("hooks/pre-commit", command);
  repo.write({ "src/old.ts": "edited\n", "untracked.ts": "u\n" });
  repo.git("-c", `core.hooksPath=${join(repo.root, "hooks")}`, "commit", "-m", "Edit", argument);
  expect(JSON.parse(readFileSync(output, "utf8")).files).toMatchObject([{ path: "src/old.ts" }]);
});

test("-C names a repository by any folder in it", async () => {
  const repo = await aBranch();
  const args = ["review", "-C", "my project/src", "--dry-run", "--format", "json"];
  const { json } = await repo.run(args, { cwd: repo.root });
  expect(json.files).toMatchObject([{ path: "src/topic.ts" }]);
});
