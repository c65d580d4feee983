import { posix } from "node:path";
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { unique } from "../../gate/collections.ts";
import { digest } from "../digest.ts";

export interface Secret {
  kind: string;
  line: number;
  endLine: number;
  /** A hash of its value. */
  fingerprint: string;
}

export const MASK = "[masked secret]";

interface Hit {
  kind: string;
  start: number;
  end: number;
}

// The rules are run directly. Secretlint's own runner obeys `secretlint-disable` comments, which a change can add,
// and takes quadratic time in both files and findings.
function scan(path: string, content: string): Hit[] {
  const hits: Hit[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: "", messageId: String(messageId), data }),
    ignore() {},
    report({ message, range: [start, end] }) {
      // The AWS rule's range has the length of the key but starts at its label.
      const value = Object.values(message.data ?? {}).find((each) => String(each).length === end - start);
      const shift = value ? Math.max(0, content.indexOf(String(value), start) - start) : 0;
      hits.push({ kind: message.messageId, start: start + shift, end: end + shift });
    },
  };
  // For a .p12 the GCP rule would open the path on disk.
  const source = { content, filePath: path, ext: posix.extname(path).replace(".p12", "") } as SecretLintSourceCode;
  for (const rule of rules) {
    if (!rule.meta.id.endsWith("filter-comments")) void rule.create(context, {}).file?.(source);
  }
  return hits;
}

const lineBreaks = (text: string): string => text.replace(/[^\n]+/g, "");

/** Masks a whole file. Every line keeps its number. Some rules go by its name, of which a renamed file has two. */
export function maskSecrets(path: string | readonly string[], content: string): { text: string; secrets: Secret[] } {
  const parts: string[] = [];
  const secrets: Secret[] = [];
  let [offset, line] = [0, 1];
  const hits = unique([path].flat()).flatMap((name) => scan(name, content));
  for (const { kind, start, end } of hits.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= offset) continue;
    const plain = content.slice(offset, start);
    const breaks = lineBreaks(content.slice(Math.max(offset, start), end));
    line += lineBreaks(plain).length;
    secrets.push({ kind, line, endLine: line + breaks.length, fingerprint: digest(content.slice(start, end), 12) });
    parts.push(plain, MASK, breaks);
    [offset, line] = [end, line + breaks.length];
  }
  return { text: secrets.length > 0 ? parts.join("") + content.slice(offset) : content, secrets };
}
