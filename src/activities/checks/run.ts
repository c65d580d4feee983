import type { Claim } from "../../gate/finding.ts";
import type { ChangedFile } from "../change/change.ts";
import { claimsOn } from "./claims.ts";

function addedSecrets(file: ChangedFile): Claim[] {
  const claim = claimsOn("secrets", file);
  return file.addedSecrets.map(({ kind, line, endLine, fingerprint }) =>
    claim(line, {
      ...{ severity: "blocking", category: "security", endLine, fingerprint },
      title: `A secret is committed (${kind})`,
      explanation: "Anyone who can read the repository or its history can use it.",
      suggestion: "Revoke it, take it out of the branch's history, and read it from the environment or a secret store.",
    }),
  );
}

/** The checks that need no model. They read excluded files too. */
export async function runChecks(files: readonly ChangedFile[]): Promise<{ claims: Claim[]; notices: string[] }> {
  return { claims: files.flatMap(addedSecrets), notices: [] };
}
