import type { AddCommand } from "./shared.ts";

export function addEval(_add: AddCommand): void {}
