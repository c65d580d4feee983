import { expect, test } from "vitest";
import { toolsFor } from "../../../src/activities/model/tools/index.ts";
import { code } from "../../support/fixtures.ts";
import { aRepository, aToken, shortenMatchingTime } from "../../support/snapshot-fixture.ts";

const FILES = {
  "__tests__/cart.test.ts": "totalOf([]);\n",
  "README.md": "Call totalOf.\n",
  "src/cart.ts": "const a = 1;\n\nexport function totalOf(rows) {\n  let sum = 0;\n  return sum;\n}\n",
  "src/old.py": "limit = 5\r\n",
  "app/(auth)/[id].ts": "const odd = 1;\n",
};

async function aSearch(base = FILES, look = (repo) => repo.branch()) {
  const { view } = await look(await aRepository({ base, change: { "src/new.ts": "export {};\n" } }));
  return (input) => toolsFor(view).run("search", input);
}

const filesIn = (result) => result.match(/(?<=^=== ).*/gm) ?? [];

test("it puts code first and tests last, and ignores case only for lower-case text", async () => {
  const search = await aSearch();
  expect(filesIn(await search({ text: "totalof" }))).toEqual(["src/cart.ts", "README.md", "__tests__/cart.test.ts"]);
  expect(await search({ text: "TotalOf" })).toBe("No matches.");
});

test("it names the function of a match, and shows lines around it or all of that function on request", async () => {
  const search = await aSearch();
  const heading = "=== src/cart.ts\n@@ export function totalOf(rows) {";
  expect(await search({ text: "return sum" })).toBe(`${heading}\n5|  return sum;`);
  expect(await search({ text: "return sum", context: 1 })).toBe(`${heading}\n4|  let sum = 0;\n5|  return sum;\n6|}`);
  expect(await search({ text: "sum", whole_function: true })).toMatch(
    /^=== src\/cart\.ts\n3\|.*\n4\|.*\n5\|.*\n6\|\}$/,
  );
});

test("a path is a file, a folder or a glob, and one that matches no file is not taken for no match", async () => {
  const search = await aSearch();
  for (const path of ["src", "./src/cart.ts", "src/**/*.ts", "cart.ts", "c*.{ts,js}"]) {
    expect(filesIn(await search({ text: "totalOf(rows", path }))).toEqual(["src/cart.ts"]);
  }
  expect(filesIn(await search({ text: "odd", path: "app/(auth)/[id].ts" }))).toHaveLength(1);
  for (const path of ["lib", "*.go", "../src", "/etc"])
    expect(await search({ text: "a", path })).toMatch(/matches no file/);
});

test("text is a regular expression only on request, and a bad or endless one is refused", async () => {
  const search = await aSearch({ ...FILES, "slow.txt": `xa\n${"a".repeat(60)}!\n` });
  expect(await search({ text: "limit = \\d$" })).toBe("No matches.");
  expect(await search({ text: "limit = \\d$", regex: true })).toBe("=== src/old.py\n1|limit = 5");
  expect(await search({ text: "(", regex: true })).toMatch(/Invalid regular expression/);
  shortenMatchingTime();
  expect(await search({ text: "(a+)+$", regex: true, path: "slow.txt" })).toMatch(/too long|failed/);
});

test("it says where the matches are that it has no room for", async () => {
  const search = await aSearch({ "a.ts": code("a", 60), "b.ts": code("b", 7) });
  expect(await search({ text: "clamp" })).toMatch(/\n50\|.*\n\(Cut\. More in a\.ts \(10\), b\.ts \(7\)\.\)$/);
});

test("no pattern can guess at a secret", async () => {
  const token = aToken("guess");
  const search = await aSearch({ "src/a.ts": `const token = "${token}";\n` });
  for (const regex of [false, true]) expect(await search({ text: token.slice(0, 9), regex })).toBe("No matches.");
});

test("in a partial clone it never says that code which is not fetched does not exist", async () => {
  const search = await aSearch({ ...FILES, "lib/far.ts": "totalOf(far);\n" }, (repo) => {
    repo.git("config", "uploadpack.allowFilter", "true");
    const cwd = repo.clone("--filter=blob:none", "--sparse");
    repo.git("-C", cwd, "sparse-checkout", "set", "src");
    return repo.look({ base: "origin/main" }, { cwd });
  });
  expect(await search({ text: "totalOf(far" })).toMatch(/^\(This is a partial clone/);
  expect(await search({ text: "totalOf" })).toMatch(/src\/cart\.ts.*partial clone/s);
});

test("whole functions are the definitions where there are any, even a long one's start, and not its callers or tests", async () => {
  const body = (call) => `  first();\n  ${call};\n}\n`;
  const search = await aSearch({
    "src/a.c": `int parse(void) {\n${"  step();\n".repeat(300)}}\nint main(void) {\n${body("parse()")}`,
    "test/a.c": `int check(void) {\n${body("parse()")}`,
  });
  const result = await search({ text: "parse(", whole_function: true });
  expect(result).toMatch(
    /\n121\| {2}step\(\);\n\(Cut\. It goes on to line 302\.\)\n@@ int main.*\n305\| {2}parse\(\);\n=== test\/a\.c\n@@ int check.*\n3\|.*$/,
  );
});

test("nor can it tell a right guess from a wrong one by what is cut", async () => {
  const token = aToken("count");
  const many = Object.fromEntries(Array.from({ length: 205 }, (_, i) => [`src/m${i}.ts`, `common(${i});\n`]));
  const search = await aSearch({ ...many, "src/a.ts": `const token = "${token}";\n` });
  const guess = (start) => search({ text: `common|${start}`, regex: true });
  expect(await guess(token.slice(0, 9))).toBe(await guess("ghp_WRONG"));
});
