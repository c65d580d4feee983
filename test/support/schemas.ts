import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect } from "vitest";

/** Gives the value back, once it has been checked against a published schema. */
export function valid(name, value) {
  const ajv = addFormats(new Ajv({ strict: false }));
  ajv.validate(JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8")), value);
  expect(ajv.errors).toBeNull();
  return value;
}
