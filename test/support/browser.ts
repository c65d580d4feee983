import { chromium } from "playwright-core";
import { onPath } from "../../src/worker/server/binary.ts";

/** The headless shell comes first, because it has no window to draw and so is the quickest. */
const PROGRAMS = ["chromium-headless-shell", "chromium", "chromium-browser"];

/** Undefined where Chromium is not installed. */
export const chromiumPath = PROGRAMS.map((name) => onPath(name, process.env)).find(Boolean);

const ARGS = [
  // With these two the browser can reach nothing but loopback.
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
  // No page stays open for long enough to gain from optimised code.
  "--js-flags=--no-opt --no-maglev",
];

export const launchChromium = () => chromium.launch({ executablePath: chromiumPath, args: ARGS });
