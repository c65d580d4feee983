import { setFlagsFromString } from "node:v8";

/**
 * Node 20 optimises code so early that a command spends a fifth of its CPU time compiling code that it has finished
 * with. These flags make it wait much longer. They differ in later versions, which have a cheaper compiler.
 */
export function delayOptimisation(): void {
  if (!process.versions.node.startsWith("20.")) return;
  // Node sets the code cache of its own modules aside once V8's flags have changed, so the two large ones that a review
  // needs are loaded first. `Headers` loads all of `fetch`.
  new Headers();
  process.getBuiltinModule("node:http2");
  setFlagsFromString("--interrupt-budget=1000000");
  // The HTTP parser of `fetch` is WebAssembly, and would be optimised during the first request.
  setFlagsFromString("--wasm-tiering-budget=1000000000");
}
