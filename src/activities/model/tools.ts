import { posix } from "node:path";
import * as z from "zod";
import { fitting } from "../../gate/payload.ts";
import { clip, linesOf, oneLine, visible } from "../../gate/text.ts";
import { pathText } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import { splitNul } from "../git/git.ts";
import { type Toolbox, toolOf } from "./brief.ts";

const RESULT_CHARS = 30_000;
const LINE_CHARS = 2000;
const MATCH_CHARS = 240;
const MOST_MATCHES = 80;
const MOST_FILES = 200;

const path = z.string().default("");
const ReadFile = z.object({
  path: z.string(),
  start_line: z.int().default(1),
  end_line: z.int().default(0),
  base: z.boolean().default(false),
});
const Search = z.object({ text: z.string(), path });
const ListFiles = z.object({ path, changed: z.boolean().default(false) });

/** These tools are not strict, so their schemas may leave fields optional, and need not say what else is forbidden. */
function loose(name: string, schema: z.ZodObject, required: string[], description: string) {
  const { properties } = toolOf(name, schema).input_schema;
  return { name, description, input_schema: { type: "object" as const, properties, required } };
}

const DEFINITIONS = [
  loose("read_file", ReadFile, ["path"], "A file after the change, or with base before it."),
  loose("search", Search, ["text"], "Lines holding a literal, case-sensitive string, under an optional path."),
  loose("list_files", ListFiles, [], "Files under a folder; with changed, only the change's."),
];

const normal = (typed: string): string => posix.normalize(typed).replace(/^\.(\/|$)|\/$/g, "");
const isUnder = (folder: string, file: string): boolean =>
  folder === "" || file === folder || file.startsWith(`${folder}/`);

/** As many lines as fit, and a last one that says what to do about the rest. */
function bounded(lines: readonly string[], most: number, more: (shown: number) => string): string {
  const shown = fitting(lines.slice(0, most), { bytes: RESULT_CHARS });
  return [...shown, ...(shown.length < lines.length ? [`(Cut. ${more(shown.length)})`] : [])].join("\n");
}

async function readFile(view: View, input: z.infer<typeof ReadFile>): Promise<string> {
  const name = normal(input.path);
  const file = (await view.read(input.base ? view.snapshot.baseTree : view.snapshot.headTree, [name])).get(name);
  if (!file || "unreadable" in file)
    return `Cannot read it: ${file?.unreadable}. Paths start at the repository's root.`;
  const lines = linesOf(file.text);
  const start = Math.max(1, input.start_line);
  const wanted = lines.slice(start - 1, input.end_line >= start ? input.end_line : undefined);
  if (wanted.length === 0) return `The file has ${lines.length} lines.`;
  const numbered = wanted.slice(0, RESULT_CHARS).map((line, i) => `${start + i}\t${visible(clip(line, LINE_CHARS))}`);
  return bounded(numbered, Infinity, (shown) => `Go on with start_line ${start + shown}, of ${lines.length}.`);
}

/** Git only finds the candidates. They are masked and searched again, so that a search cannot guess at a secret. */
async function search(view: View, input: z.infer<typeof Search>): Promise<string> {
  const { text } = input;
  if (text.trim() === "" || text.length > LINE_CHARS || /[\n\0]/.test(text)) return "Give part of one line as text.";
  const { headTree } = view.snapshot;
  const folder = normal(input.path);
  if (/^(\/|\.\.(\/|$))|\0/.test(folder)) return "No matches. Paths start at the repository's root.";
  const args = [
    "grep",
    "--files-with-matches",
    "-z",
    "--text",
    "--fixed-strings",
    "-f",
    "-",
    headTree,
    "--",
    `:(literal)${folder || "."}`,
  ];
  const found = splitNul(await view.store.git.run(args, { input: `${text}\n`, allow: [1] })).map((name) =>
    name.slice(headTree.length + 1),
  );

  const matches: string[] = [];
  for (const [name, file] of await view.read(headTree, found.slice(0, MOST_FILES))) {
    for (const [i, line] of ("text" in file ? linesOf(file.text) : []).entries()) {
      const at = line.indexOf(text);
      if (at < 0 || matches.length > MOST_MATCHES) continue;
      matches.push(
        `${pathText(name)}:${i + 1}: ${oneLine(clip(line.slice(Math.max(0, at - MATCH_CHARS / 2)), MATCH_CHARS))}`,
      );
    }
  }
  const most = found.length > MOST_FILES ? Math.min(MOST_MATCHES, matches.length - 1) : MOST_MATCHES;
  return matches.length > 0 ? bounded(matches, most, () => "Search for more text, or under a path.") : "No matches.";
}

async function listFiles(view: View, input: z.infer<typeof ListFiles>): Promise<string> {
  const folder = normal(input.path);
  const all = input.changed ? (await view.change(null)).byPath : await view.tree(view.snapshot.headTree);
  const files = [...all.keys()].filter((file) => isUnder(folder, file) && !view.hides(file));
  if (files.length <= MOST_FILES)
    return files.length > 0 ? bounded(files.map(pathText), MOST_FILES, () => "Name a folder.") : "No files.";
  const children = new Set(files.map((file) => file.slice(0, file.indexOf("/", folder.length + 1) + 1 || undefined)));
  const listing = bounded([...children].map(pathText), 5 * MOST_FILES, () => "Use search.");
  return `${listing}\n(Cut to one level. Name a folder to see inside it.)`;
}

/** Read-only by construction: they see git objects of the snapshot and nothing else. */
export function toolsFor(view: View): Toolbox {
  const checked =
    <T>(schema: z.ZodType<T>, tool: (view: View, input: T) => Promise<string>) =>
    async (input: unknown) => {
      const parsed = schema.safeParse(input);
      return parsed.success ? tool(view, parsed.data) : `Bad input: ${oneLine(z.prettifyError(parsed.error))}`;
    };
  const tools = new Map([
    ["read_file", checked(ReadFile, readFile)],
    ["search", checked(Search, search)],
    ["list_files", checked(ListFiles, listFiles)],
  ]);
  return { definitions: DEFINITIONS, run: async (name, input) => tools.get(name)?.(input) ?? "There is no such tool." };
}

/** The same definitions, so that the cached prefix is shared, with nothing behind them. */
export const NO_REPOSITORY: Toolbox = { definitions: DEFINITIONS, run: async () => "You review from the diff alone." };
