import { GateError } from "../../gate/errors.ts";
import { LIMITS } from "../../gate/limits.ts";
import { count } from "../../gate/text.ts";

const IN_PARTS = "Review it in parts, by naming paths";
const megabytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MB`;

export function checkDiffSize(bytes: number): void {
  if (bytes <= LIMITS.diffBytes) return;
  throw new GateError(
    `The diff is at least ${megabytes(bytes)}, and the limit is ${megabytes(LIMITS.diffBytes)}. ${IN_PARTS}, or exclude files in the config.`,
  );
}

export function checkContentSize(bytes: number): void {
  if (bytes <= LIMITS.contentBytes) return;
  throw new GateError(
    `The changed files hold ${megabytes(bytes)}, and the limit is ${megabytes(LIMITS.contentBytes)}. ${IN_PARTS}.`,
  );
}

export function checkFileCount(files: number): void {
  if (files <= LIMITS.files) return;
  throw new GateError(
    `The change has at least ${count(files, "file")}, and the limit is ${count(LIMITS.files, "file")}. ${IN_PARTS}, or have git ignore what does not belong.`,
  );
}
