import { parse as parseToml } from "smol-toml";
import { parseAllDocuments } from "yaml";
import { linesOf } from "../../../gate/text.ts";
import { at, entriesOf, listOf, stringsOf } from "./data.ts";
import { type Format, pythonName } from "./names.ts";

/** A locked package. It has no address where the lockfile leaves that to the installer's settings. */
export interface Locked {
  name: string;
  addresses: string[];
}

/** The name in `name@range`, or in `/name/1.0.0` as older versions of pnpm have it. */
const nameIn = (key: string): string => /^["'/]?((?:@[^/]+\/)?[^@/]+)/.exec(key)?.[1] ?? key;

function npmLock(text: string): Locked[] {
  const json: unknown = JSON.parse(text);
  const nested = (parent: unknown): [string, unknown][] =>
    entriesOf(at(parent, "dependencies")).flatMap((entry) => [entry, ...nested(entry[1])]);
  return [...entriesOf(at(json, "packages")), ...nested(json)].map(([key, entry]) => ({
    name: key.split("node_modules/").at(-1) ?? key,
    addresses: stringsOf(at(entry, "resolved") ?? at(entry, "version")),
  }));
}

/** Yarn 1 has a format of its own. Later versions write YAML of the same outline. */
function yarnLock(text: string): Locked[] {
  const locked: Locked[] = [];
  for (const row of linesOf(text)) {
    if (/^[^\s#]/.test(row)) locked.push({ name: nameIn(row), addresses: [] });
    const [, field, value = ""] = /^\s+"?(resolved|resolution)"?[:\s]+["']?([^"'\s]+)/.exec(row) ?? [];
    const archive = new URLSearchParams(value.split("::")[1]).get("__archiveUrl");
    if (field)
      locked.at(-1)?.addresses.push(field === "resolved" ? value : (archive ?? value.replace(/^@?[^@]+@/, "")));
  }
  return locked;
}

const pnpmLock = (text: string): Locked[] =>
  // The test for repeated keys takes quadratic time.
  parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    return entriesOf(at(document.toJS(), "packages")).map(([key, entry]) => ({
      name: stringsOf(at(entry, "name"))[0] ?? nameIn(key),
      addresses: ["tarball", "repo"].flatMap((field) => stringsOf(at(entry, "resolution", field))),
    }));
  });

const pythonLock = (addressesOf: (entry: unknown) => unknown[]) => (text: string) =>
  listOf(parseToml(text).package).map(
    (entry): Locked => ({ name: pythonName(String(at(entry, "name"))), addresses: stringsOf(addressesOf(entry)) }),
  );

export const LOCKFILE_READERS: Partial<Record<Format, (text: string) => Locked[]>> = {
  ...{ npmLock, yarnLock, pnpmLock },
  uvLock: pythonLock((entry) => [
    ...["registry", "git", "url"].map((kind) => at(entry, "source", kind)),
    ...[at(entry, "sdist"), ...listOf(at(entry, "wheels"))].map((file) => at(file, "url")),
  ]),
  // Poetry records a source for everything that does not come from PyPI.
  poetryLock: pythonLock((entry) => [at(entry, "source", "url") ?? "https://pypi.org/simple"]),
};
