import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { GateError, messageOf } from "../gate/errors.ts";
import { LIMITS } from "../gate/limits.ts";

/** UTF-8, or what a byte order mark says, with line feeds for line ends. */
export const textOf = (bytes: Uint8Array): string => legacyHookDecode(bytes).replaceAll("\r\n", "\n");

export function documentText(name: string, bytes: Uint8Array): string {
  if (bytes.length <= LIMITS.documentBytes) return textOf(bytes);
  throw new GateError(`${name} is over the limit of ${LIMITS.documentBytes / 1024} KB. Shorten it, or split it.`);
}

/** A plan or a spec from disk. `what` names the option or argument that gave the path. */
export async function readDocument(path: string, what: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: LIMITS.documentBytes })).catch((error) => {
    throw new GateError(`Cannot read ${what}: ${messageOf(error)}. Give the path of a text file.`);
  });
  return documentText(path, bytes);
}
