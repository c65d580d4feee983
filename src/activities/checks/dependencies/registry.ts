import { readFile } from "node:fs/promises";
import { unescape as percentDecoded } from "node:querystring";
import { textOf } from "../../documents.ts";
import { urlOf } from "./data.ts";

export interface Registry {
  /** It ends with a slash and holds no credential. Null when the setting is not a web address. */
  url: URL | null;
  authorization: string | undefined;
}

export const basic = (userAndPassword: string): string => `Basic ${Buffer.from(userAndPassword).toString("base64")}`;

/** A credential in the address itself wins over `authorization`. */
export function registryAt(address: string, authorization?: string): Registry {
  const given = urlOf(address.trim());
  if (!given || !/^https?:$/.test(given.protocol)) return { url: null, authorization: undefined };
  const login = given.username || given.password ? basic(percentDecoded(`${given.username}:${given.password}`)) : null;
  return { url: new URL(given.origin + given.pathname.replace(/\/?$/, "/")), authorization: login ?? authorization };
}

/** A settings file that is missing or unreadable sets nothing, as for the package managers themselves. */
export const settingsText = (path: string | undefined): Promise<string> =>
  path ? readFile(path).then(textOf, () => "") : Promise.resolve("");
