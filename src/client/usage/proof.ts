import type { Command } from "commander";
import type { AddCommand } from "./shared.ts";

export function addProof(_add: AddCommand, _review: Command): void {}
