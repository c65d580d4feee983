import { chromium } from "playwright-core";
import { onPath } from "../../src/worker/server/binary.ts";

/** Undefined where Chromium is not installed. */
export const chromiumPath = onPath("chromium", process.env) ?? onPath("chromium-browser", process.env);

/** With these rules the browser can reach nothing but loopback. */
const ARGS = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"];

export const launchChromium = () => chromium.launch({ executablePath: chromiumPath, args: ARGS });
