import { existsSync, realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** What a sandbox is made of. */
export interface Layout {
  /** Where the copy goes. It is the work tree's own path, so that installed packages that point there find the copy. */
  root: string;
  /** Real paths under the root, mounted read-only. */
  dependencies: string[];
  /** Folders to keep out of view even where they lie inside something that is mounted. */
  hidden: string[];
}

const MB = 2 ** 20;
const COPY_BYTES = 1024 * MB;
const TEMPORARY_BYTES = 256 * MB;

/** Programs and libraries, and no folder in which settings or credentials are kept. */
const SYSTEM = [
  ...["", "/usr", "/usr/local"].flatMap((prefix) =>
    ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"].map((name) => `${prefix}/${name}`),
  ),
  ...["/usr/local/go", "/etc/alternatives", "/etc/ld.so.cache", process.execPath],
];

/** A `node` from conda or Homebrew keeps its libraries outside the system's folders. */
function librariesOfNode(): string[] {
  // Otherwise the report looks up a name for every open socket.
  Object.assign(process.report, { excludeNetwork: true });
  const { sharedObjects } = process.report.getReport() as { sharedObjects: string[] };
  return sharedObjects
    .filter((path) => /^\/.*\.so[.\d]*$/.test(path))
    .map((path) => resolve(path))
    .filter((path) => !SYSTEM.some((shown) => path.startsWith(`${shown}/`)));
}

let nodeLibraries: string[] | undefined;

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/go/bin";

export const probePath = ({ root }: Layout): string =>
  [
    ...["node_modules/.bin", ".venv/bin", "venv/bin"].map((bin) => join(root, bin)),
    dirname(process.execPath),
    SYSTEM_PATH,
  ].join(":");

/** Bubblewrap's arguments for a file system that starts empty. All that can be written is in memory, and bounded. */
export function mountsFor({ root, dependencies, hidden }: Layout): string[] {
  nodeLibraries ??= librariesOfNode();
  const readOnly = (path: string) => ({ path, args: ["--ro-bind-try", path, path] });
  const memory = (path: string, bytes: number) => ({ path, args: ["--size", `${bytes}`, "--tmpfs", path] });
  const covered = hidden
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .filter((path) => [...SYSTEM, ...dependencies].some((shown) => path.startsWith(`${shown}/`)));
  const mounts = [
    ...[...SYSTEM, ...nodeLibraries, ...dependencies].map(readOnly),
    ...covered.map((path) => memory(path, MB)),
    { path: "/proc", args: ["--proc", "/proc"] },
    { path: "/dev", args: ["--dev", "/dev"] },
    ...["/tmp", "/dev/shm"].map((path) => memory(path, TEMPORARY_BYTES)),
    memory(root, COPY_BYTES),
  ];
  // A mount covers whatever was mounted below it before.
  const outermostFirst = mounts.sort((a, b) => a.path.length - b.path.length);
  return [...outermostFirst.flatMap(({ args }) => args), "--remount-ro", "/dev", "--remount-ro", "/"];
}
