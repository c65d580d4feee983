import { readFileSync } from "node:fs";
import { textOf } from "./documents.ts";
import { packageFile } from "./package-files.ts";

const loaded = new Map<string, string>();

/** A file of prompts/, by its name without the extension. */
export function prompt(name: string): string {
  const text = loaded.get(name) ?? textOf(readFileSync(packageFile("prompts", `${name}.md`))).trim();
  loaded.set(name, text);
  return text;
}

/** Marks every line of a document, so that none can pass for part of the prompt. */
export const quotedLines = (text: string): string => text.trim().replace(/^/gm, "> ");
