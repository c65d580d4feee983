import { SUBMODULE, SYMLINK } from "../git/store.ts";

/** A file of a git tree. A link's bytes are its target. */
export interface CopiedFile {
  mode: string;
  bytes: Buffer;
}

const BLOCK = 512;

function member(type: string, mode: string, content: Buffer): Buffer[] {
  const header = Buffer.alloc(BLOCK);
  const octal = (value: number, digits: number) => value.toString(8).padStart(digits, "0");
  const fields = {
    0: "x",
    100: `0000${mode}`,
    124: octal(content.length, 11),
    148: " ".repeat(8),
    156: type,
    257: "ustar\x0000",
  };
  for (const [offset, text] of Object.entries(fields)) header.write(text, Number(offset));
  header.write(
    `${octal(
      header.reduce((sum, byte) => sum + byte, 0),
      6,
    )}\0`,
    148,
  );
  return [header, content, Buffer.alloc((BLOCK - (content.length % BLOCK)) % BLOCK)];
}

/** A pax record starts with its own length, those digits included. */
function record(key: string, value: string): string {
  const rest = ` ${key}=${value}\n`;
  const bytes = Buffer.byteLength(rest);
  return `${bytes + String(bytes + String(bytes).length).length}${rest}`;
}

/** A pax archive. `git archive` would obey the change's own attributes, and could not carry an edit. */
export function* tarOf(files: ReadonlyMap<string, CopiedFile>): Generator<Buffer> {
  const nothing = Buffer.alloc(0);
  for (const [path, { mode, bytes }] of files) {
    const link = mode === SYMLINK ? record("linkpath", bytes.toString()) : "";
    yield* member("x", "644", Buffer.from(record("path", path) + link));
    if (mode === SYMLINK) yield* member("2", "777", nothing);
    else if (mode === SUBMODULE) yield* member("5", "755", nothing);
    else yield* member("0", mode.slice(-3), bytes);
  }
  yield Buffer.alloc(2 * BLOCK);
}
