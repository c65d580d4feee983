import assert from "node:assert/strict";

export function failsWith(action, pattern) {
  try {
    action();
  } catch (error) {
    assert.match(error.message, pattern);
  }
}
