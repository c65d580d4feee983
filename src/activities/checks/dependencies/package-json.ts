import { uniqueBy } from "../../../gate/collections.ts";
import { at, entriesOf, stringsOf } from "./data.ts";
import { linesByText, type Manifest } from "./manifest.ts";

const KINDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

type Pair = [key: string, spec: string];

/** The package that a registry is asked for, or null when none is. */
function packageOf([key, spec]: Pair): string | null {
  const alias = /^npm:(@?[^@]+)/i.exec(spec.trim())?.[1];
  // Yarn writes `npm:^1.2.3` for the package of the key's own name.
  if (alias) return /^([\^~<>=*]|\d+(\.|$))/.test(alias) ? key : alias;
  return spec.startsWith("catalog:") || !/[:/\\]|^\.|\.(tgz|tar|tar\.gz)$/.test(spec) ? key : null;
}

const pairsIn = (table: unknown): Pair[] =>
  entriesOf(table).flatMap(([key, value]): Pair[] => (typeof value === "string" ? [[key, value]] : pairsIn(value)));

/** Each string of valid JSON, joined to the next, with its line. */
function* neighboursIn(json: string): Generator<[string, number]> {
  let last = { text: "", line: 0 };
  for (const [i, row] of json.split("\n").entries()) {
    for (const [literal] of row.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"/g)) {
      const text: string = JSON.parse(literal);
      yield [`${last.text}\n${text}`, last.line];
      last = { text, line: i + 1 };
    }
  }
}

export function readPackageJson(text: string): Manifest {
  const json: unknown = JSON.parse(text);
  // An override adds no package, unless it puts another in the place of one.
  const substitutes = [at(json, "overrides"), at(json, "resolutions"), at(json, "pnpm", "overrides")]
    .flatMap(pairsIn)
    .filter((pair) => packageOf(pair) !== pair[0]);
  const declared = KINDS.flatMap((kind) => pairsIn(at(json, kind))).filter(([key]) => !key.startsWith("//"));
  const pairs = uniqueBy([...declared, ...substitutes], (pair) => pair.join("\n"));
  const linesOf = linesByText(neighboursIn(text));
  return {
    ...{ ecosystem: "npm", name: stringsOf(at(json, "name"))[0], isWorkspaceRoot: false, indexes: [] },
    dependencies: pairs.flatMap((pair) => {
      const name = packageOf(pair);
      return name === null ? [] : { name, lines: linesOf(pair.join("\n")) };
    }),
    elsewhere: pairs.filter((pair) => packageOf(pair) === null).map(([key]) => key),
  };
}
