import assert from "node:assert/strict";
import { test } from "node:test";
import { Notes } from "../src/notes.js";
import { route } from "../src/routes.js";

const send = (notes, user, method, path) => route(notes, { user, method, url: new URL(path, "http://localhost") });

test("only its owner can read a note", () => {
  const notes = new Notes();
  notes.add("owner", "Buy milk");
  assert.equal(send(notes, "owner", "GET", "/notes/1").status, 200);
  assert.equal(send(notes, "stranger", "GET", "/notes/1").status, 404);
});
