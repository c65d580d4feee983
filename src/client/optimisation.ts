import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises a function so early that a command spends a tenth of its CPU time compiling code that it has
 * finished with. This makes it wait about eight times as long. Later versions have a cheaper compiler, and no such flag.
 */
export function delayOptimisation(): void {
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=1000000");
}
