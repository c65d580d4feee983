import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { memoize } from "es-toolkit";
import { expect } from "vitest";

const validatorOf = memoize((name) => {
  const schema = JSON.parse(readFileSync(`schemas/${name}.schema.json`, "utf8"));
  return addFormats(new Ajv({ strict: false })).compile(schema);
});

/** Gives the value back, once it has been checked against a published schema. */
export function valid(name, value) {
  const validate = validatorOf(name);
  validate(value);
  expect(validate.errors).toBeNull();
  return value;
}
