import { sum, unique } from "../../gate/collections.ts";
import type { Facts } from "../../gate/survey.ts";
import type { ChangedFile } from "./change.ts";
import type { Change } from "./view.ts";

export const changedLines = (file: ChangedFile): number =>
  sum(file.hunks.map(({ lines }) => lines.filter((line) => !line.startsWith(" ")).length));

export function factsOf({ files, shards }: Change): Facts {
  const included = files.filter(({ status }) => status === "reviewed");
  const risks = files.flatMap((file) => file.risks);
  return {
    files: included.length,
    surfaces: unique(included.flatMap((file) => file.risks.map(({ surface }) => surface))).sort(),
    sensitive: risks.some(({ sensitive }) => sensitive),
    guard: risks.some(({ guard }) => guard),
    binary: files.some(({ binaryHead, reason }) => binaryHead !== null || reason === "binary"),
    lines: sum(included.map(changedLines)),
    shardBytes: shards.map(({ diff, context }) => Buffer.byteLength(diff) + Buffer.byteLength(context)),
  };
}
