import { readFile } from "node:fs/promises";
import { parseDocument } from "yaml";
import { quoteFinder } from "../../activities/change/anchor.ts";
import { readDocument, textOf } from "../../activities/documents.ts";
import { GateError, messageOf } from "../../gate/errors.ts";
import { type Labelled, Labels, type Place, type Quoted } from "../../gate/eval-labels.ts";

/** Where each file is on disk, by its path in the case's repository. */
export type Files = ReadonlyMap<string, string>;

const faultIn = (file: string, key: readonly PropertyKey[], problem: string) =>
  new GateError(`${[file, key.join(".")].filter(Boolean).join(": ")}: ${problem}.`);

export async function readLabels(file: string): Promise<Labels> {
  const text = await readDocument(file, "a case's labels");
  let data: unknown;
  try {
    const document = parseDocument(text);
    const [broken] = [...document.errors, ...document.warnings];
    if (broken) throw broken;
    data = document.toJS() ?? {};
  } catch (error) {
    const why = messageOf(error).replace(/:\n[\s\S]*/, "");
    throw faultIn(file, [], `not valid YAML: ${why}. Put a quote of code in quotes, or in a | block`);
  }
  const parsed = Labels.safeParse(data);
  if (parsed.success) return parsed.data;
  // A misspelt key is also a missing one, and it is the spelling that needs mending.
  const { issues } = parsed.error;
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) throw faultIn(file, [...unknown.path, unknown.keys[0] ?? ""], "unknown key. Correct it, or remove it");
  throw faultIn(file, issues[0]?.path ?? [], issues[0]?.message ?? "not valid");
}

const bare = (code: string) => code.replace(/\s+/g, "");

/** The first and the last place that has exactly this quote, white space aside. */
async function findQuote(source: string | undefined, quote: string) {
  const find = quoteFinder(source ? textOf(await readFile(source)) : "");
  const [first, last] = [find(quote, 1), find(quote, Number.MAX_SAFE_INTEGER)];
  // A model's quote is read leniently. A label's must not be, or deleted code could pass for what replaced it.
  return first && last && bare(first.code).includes(bare(quote)) ? { first, last } : null;
}

/** Finds each quote as a reviewer's is found: in the changed file, or else among the lines that were deleted from it. */
export async function placeLabels(
  file: string,
  labels: Labels,
  sides: Record<Place["side"], Files>,
): Promise<Pick<Labelled, "defects" | "acceptable">> {
  function known(path: string, key: PropertyKey[], among = [sides.head, sides.base]): string {
    if (among.some((files) => files.has(path))) return path;
    throw faultIn(file, key, `the case has no file ${path}. Give its path from the root of base/`);
  }
  async function place({ file: path, quote }: Quoted, ...key: PropertyKey[]): Promise<Place> {
    known(path, [...key, "file"]);
    for (const side of ["head", "base"] as const) {
      const found = await findQuote(sides[side].get(path), quote);
      if (!found) continue;
      const { first, last } = found;
      if (first.line === last.line) return { file: path, side, line: first.line, endLine: first.endLine };
      throw faultIn(file, [...key, "quote"], `it is on lines ${first.line} and ${last.line} of ${path}. Quote more`);
    }
    throw faultIn(file, [...key, "quote"], `it is not in ${path}. Copy it from there`);
  }

  for (const [i, path] of labels.deleted.entries()) {
    known(path, ["deleted", i], [sides.base]);
    if (sides.head.has(path)) throw faultIn(file, ["deleted", i], `${path} is in change/ too. Remove one of the two`);
  }
  const defects = labels.defects.map(async ({ category, why, also, ...quoted }, i) => ({
    ...{ category, why },
    places: await Promise.all([
      place(quoted, "defects", i),
      ...also.map((each, j) => place(each, "defects", i, "also", j)),
    ]),
  }));
  const acceptable = labels.acceptable.map(async ({ file: path, quote, category = null }, i) => ({
    category,
    place: quote
      ? await place({ file: path, quote }, "acceptable", i)
      : { file: known(path, ["acceptable", i, "file"]) },
  }));
  const placed = await Promise.all([Promise.all(defects), Promise.all(acceptable)]);
  return { defects: placed[0], acceptable: placed[1] };
}
