import { createHash } from "node:crypto";

/** Hex digits of a value's SHA-256. */
export const digest = (value: unknown, length = 32): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
