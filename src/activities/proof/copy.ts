import { realpath } from "node:fs/promises";
import { join, posix } from "node:path";
import { sum, unique } from "../../gate/collections.ts";
import { GateError } from "../../gate/errors.ts";
import type { View } from "../change/view.ts";
import { blobSizes, readBlobs, SUBMODULE } from "../git/store.ts";
import { marksOf } from "../rules/attributes.ts";
import type { CopiedFile } from "../sandbox/tar.ts";

const COPY_MB = 512;

/** Where packages are installed, by the manifest beside them. */
const INSTALLED: [RegExp, string[]][] = [
  [/^package\.json$/, ["node_modules"]],
  [/^(pyproject\.toml|setup\.py|requirements.*\.txt)$/, [".venv", "venv"]],
  [/^(composer\.json|go\.mod|Gemfile)$/, ["vendor"]],
];

/** The head's files, as git stores them. Those that reviewers may not read, such as decrypted ones, are left out. */
export async function copyOf(home: string, view: View): Promise<Map<string, CopiedFile>> {
  const { store, rules, snapshot } = view;
  const tree = await view.tree(snapshot.headTree);
  const marks = await marksOf({ home, store }, rules.attributes, [...tree.keys()]);
  const entries = [...tree].filter(([path]) => marks.get(path) !== "filtered" && !view.hides(path));
  const oids = entries.flatMap(([, { mode, oid }]) => (mode === SUBMODULE ? [] : oid));
  const sizes = await blobSizes(store, unique(oids));
  if (sum(oids.map((oid) => sizes.get(oid) ?? 0)) > COPY_MB * 2 ** 20)
    throw new GateError(`The repository's files hold more than the ${COPY_MB} MB that a copy may.`);
  const blobs = await readBlobs(store, [...sizes.keys()]);
  return new Map(entries.map(([path, { mode, oid }]) => [path, { mode, bytes: blobs.get(oid) ?? Buffer.alloc(0) }]));
}

/** The work tree's installed packages. A folder behind a link is not one: a checkout could point it anywhere. */
export async function dependenciesOf(root: string, paths: readonly string[]): Promise<string[]> {
  const places = paths.flatMap((path) =>
    INSTALLED.flatMap(([manifest, folders]) =>
      manifest.test(posix.basename(path)) ? folders.map((folder) => posix.join(posix.dirname(path), folder)) : [],
    ),
  );
  const installed: string[] = [];
  for (const place of unique(places)) {
    const real = await realpath(join(root, place)).catch(() => null);
    const isCopied = () => paths.some((path) => path === place || path.startsWith(`${place}/`));
    if (real === `${root}/${place}` && !isCopied()) installed.push(real);
  }
  return installed;
}
