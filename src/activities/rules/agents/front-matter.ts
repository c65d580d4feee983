import { parseDocument } from "yaml";
import { splitLines } from "./markdown.ts";

/** The YAML parser is quadratic on some input, so a longer field is read as plain text. */
const MAX_YAML_CHARS = 8000;

const KEY = /^["']?([a-z][\w-]{0,40})["']? {0,8}:/i;

/** Each field's text after its colon, by lower-case key. */
export type Fields = ReadonlyMap<string, string>;

/** Real front matter is often not YAML as a whole, so it is cut into fields and one bad field spoils no other. */
export function splitFrontMatter(text: string): { fields: Fields; body: string } {
  const lines = splitLines(text.trim());
  const whole = { fields: new Map(), body: lines.join("\n") };
  if (lines[0] !== "---") return whole;

  const closing = lines.findIndex((line, index) => index > 0 && (line === "---" || line === "..."));
  const end = closing > 0 ? closing : [...lines, ""].indexOf("");
  const fields = fieldsOf(lines.slice(1, end));
  const rest = lines.slice(end + 1);
  return fields.size > 0 ? { fields, body: rest.join("\n").trim() } : whole;
}

function fieldsOf(lines: string[]): Fields {
  const margin = lines.find((line) => KEY.test(line.trimStart()))?.search(/\S/) ?? 0;
  const fields = new Map<string, string[]>();
  let current: string[] = [];
  for (const indented of lines) {
    const line = indented.slice(Math.min(margin, Math.max(0, indented.search(/\S/))));
    const [label = "", key] = KEY.exec(line) ?? [];
    if (key) {
      current = [];
      if (!fields.has(key.toLowerCase())) fields.set(key.toLowerCase(), current);
    }
    current.push(line.slice(label.length));
  }
  return new Map([...fields].map(([key, value]) => [key, value.join("\n")]));
}

function yamlValue(field: string): unknown {
  if (field.length > MAX_YAML_CHARS) return undefined;
  try {
    const document = parseDocument(`value: ${field}`, { schema: "failsafe", logLevel: "error", prettyErrors: false });
    return document.errors.length + document.warnings.length > 0 ? undefined : document.toJS().value;
  } catch {
    return undefined;
  }
}

const unquoted = (text: string): string => text.trim().replace(/^["'`]|["'`]$/g, "");

export function textField(fields: Fields, key: string): string {
  const field = fields.get(key) ?? "";
  const value = yamlValue(field);
  return (typeof value === "string" ? value : unquoted(field.trim().replace(/^[|>][+-]?\n/, ""))).trim();
}

/** A YAML list or comma-separated text. Unquoted globs are rarely valid YAML: `*` starts an alias and `!` a tag. */
export function listField(fields: Fields, key: string): string[] {
  const field = fields.get(key) ?? "";
  const value = yamlValue(field);
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.filter(Boolean);
  const text = typeof value === "string" ? value : field.replace(/(?:^|[ \t])#.*/gm, "").trim();
  const items = text.startsWith("[") && text.endsWith("]") ? text.slice(1, -1) : text;
  return splitOutsideBraces(items)
    .map((item) => unquoted(item.trim().replace(/^- /, "")))
    .filter(Boolean);
}

function splitOutsideBraces(text: string): string[] {
  let depth = 0;
  const marked = text.replace(/[{},]/g, (char) => {
    if (char === ",") return depth > 0 ? char : "\n";
    depth = Math.max(0, depth + (char === "{" ? 1 : -1));
    return char;
  });
  return marked.split("\n");
}
