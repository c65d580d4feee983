#!/usr/bin/env node
import { loadBundle } from "./bundle.ts";
import { delayOptimisation } from "./optimisation.ts";

const { main } = loadBundle().exports;
// V8 would set the bundle's code cache aside if its flags changed any sooner.
delayOptimisation();
await main();
