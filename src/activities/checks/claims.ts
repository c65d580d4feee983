import type { Claim } from "../../gate/finding.ts";
import { clip, linesOf } from "../../gate/text.ts";
import { fingerprintOf } from "../change/anchor.ts";
import type { ChangedFile } from "../change/change.ts";

export interface Checked {
  claims: Claim[];
  notices: string[];
}

export type Details = Pick<Claim, "severity" | "category" | "title" | "explanation" | "suggestion"> &
  Partial<Pick<Claim, "endLine" | "fingerprint" | "evidence">>;

/** Makes the claims of one check about one file. Line 0 is the file as a whole. */
export function claimsOn(check: string, file: ChangedFile): (line: number, details: Details) => Claim {
  let lines: string[] | undefined;
  return (line, details) => {
    lines ??= linesOf(file.afterText);
    const quote = lines[line - 1] ?? "";
    return {
      ...{
        reviewer: `check:${check}`,
        file: file.path,
        line,
        endLine: line,
        side: "head",
        anchored: true,
        inChange: true,
      },
      // Hashing the line for each of many claims on one long line would take quadratic time.
      fingerprint:
        details.fingerprint ?? fingerprintOf(file.path, details.category, line === 0 ? (file.after?.oid ?? "") : quote),
      ...{ quote: clip(quote.trim(), 300), label: "", evidence: "", clause: "", autofix: null, marks: {} },
      ...details,
    };
  };
}
