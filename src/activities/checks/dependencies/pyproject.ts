import { parse } from "smol-toml";
import { unique } from "../../../gate/collections.ts";
import { linesOf } from "../../../gate/text.ts";
import { at, entriesOf, listOf, stringsOf, tableOf, valuesOf } from "./data.ts";
import { linesByText, type Manifest } from "./manifest.ts";
import { pythonName } from "./names.ts";
import { requirementOf } from "./requirements.ts";

const SOURCES = ["workspace", "path", "file", "git", "url"];

/** A list gives a source for each platform, and one that is a registry is enough. */
const isElsewhere = (source: unknown): boolean =>
  listOf(source).length > 0 && listOf(source).every((each) => SOURCES.some((key) => tableOf(each)[key]));

/** The indexes in uv's settings, which have one shape in uv.toml and under tool.uv. */
export const uvIndexesIn = (settings: unknown): { url: string; isDefault: boolean }[] => [
  ...listOf(at(settings, "index")).flatMap((index) =>
    stringsOf(at(index, "url")).map((url) => ({ url, isDefault: at(index, "default") === true })),
  ),
  ...stringsOf(at(settings, "extra-index-url")).map((url) => ({ url, isDefault: false })),
  ...stringsOf(at(settings, "index-url")).map((url) => ({ url, isDefault: true })),
];

/** The parser keeps no positions. These are the names that the lines about dependencies seem to hold. */
function* mentionsIn(toml: string): Generator<[string, number]> {
  let [table, key] = ["", ""];
  for (const [i, row] of linesOf(toml).entries()) {
    const header = /^\s*\[+([\w."' -]{1,300})\]/.exec(row)?.[1];
    const assigned = /^\s*(["']?)([\w.-]{1,300})\1\s*=/.exec(row)?.[2];
    [table, key] = header ? [header, ""] : [table, assigned ?? key];
    if (!/dependenc|requires/.test(`${table} ${key}`)) continue;
    const named = table.includes("poetry") && (header?.split("dependencies.")[1]?.replace(/["' ]/g, "") ?? assigned);
    if (named) yield [pythonName(named), i + 1];
    for (const [token] of row.matchAll(/"[^"]*"|'[^']*'|#.*/g)) {
      const requirement = !named && !token.startsWith("#") && requirementOf(token.slice(1, -1));
      if (requirement) yield [requirement.name, i + 1];
    }
  }
}

export function readPyproject(text: string): Manifest {
  const toml = parse(text, { integersAsBigInt: "asNeeded" });
  const [uv, poetry] = [at(toml, "tool", "uv"), at(toml, "tool", "poetry")];
  const required = [
    at(toml, "project", "dependencies"),
    ...valuesOf(at(toml, "project", "optional-dependencies")),
    ...valuesOf(at(toml, "dependency-groups")),
    at(toml, "build-system", "requires"),
    at(uv, "dev-dependencies"),
  ]
    .flatMap(stringsOf)
    .flatMap((each) => requirementOf(each) ?? []);
  const ofPoetry = [
    ...[at(poetry, "dependencies"), at(poetry, "dev-dependencies")],
    ...valuesOf(at(poetry, "group")).map((group) => at(group, "dependencies")),
  ]
    .flatMap(entriesOf)
    .filter(([name]) => name !== "python");
  const sourced = new Set(
    [...ofPoetry, ...entriesOf(at(uv, "sources"))].flatMap(([name, source]) =>
      isElsewhere(source) ? pythonName(name) : [],
    ),
  );
  const names = unique([
    ...required.filter(({ fromRegistry }) => fromRegistry).map(({ name }) => name),
    ...ofPoetry.map(([name]) => pythonName(name)),
  ]);
  const linesWith = linesByText(mentionsIn(text));
  return {
    ecosystem: "python",
    name: stringsOf(at(toml, "project", "name") ?? at(poetry, "name")).map(pythonName)[0],
    dependencies: names.filter((name) => !sourced.has(name)).map((name) => ({ name, lines: linesWith(name) })),
    elsewhere: [...sourced, ...required.filter(({ fromRegistry }) => !fromRegistry).map(({ name }) => name)],
    isWorkspaceRoot: at(uv, "workspace") !== undefined,
    indexes: [
      ...uvIndexesIn(uv).map(({ url }) => url),
      ...listOf(at(poetry, "source")).flatMap((source) => stringsOf(at(source, "url"))),
    ],
  };
}
