import { createRequire } from "node:module";
import { dirname, join } from "node:path";

// A package can resolve itself by name, which works from src/ and from any chunk in dist/.
const root = dirname(createRequire(import.meta.url).resolve("review-gate/package.json"));

/** The absolute path of a file that ships with the package. */
export const packageFile = (...parts: string[]): string => join(root, ...parts);
