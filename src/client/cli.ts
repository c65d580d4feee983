#!/usr/bin/env node
import { loadBundle } from "./bundle.ts";

await loadBundle().exports.main();
