import assert from "node:assert/strict";
import { test } from "node:test";
import { Calendar } from "../src/calendar.mjs";

test("takes bookings that follow one another", () => {
  const calendar = new Calendar();
  calendar.book(9, 10);
  assert.equal(calendar.book(10, 11), 2);
  assert.equal(calendar.book(8, 9), 3);
});

test("refuses a booking of no length", () => {
  assert.throws(() => new Calendar().book(9, 9), RangeError);
});
