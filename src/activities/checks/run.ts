import type { Claim } from "../../gate/finding.ts";
import type { ChangedFile } from "../change/change.ts";
import type { View } from "../change/view.ts";
import { type Checked, claimsOn } from "./claims.ts";
import { conflictMarkers } from "./conflict-markers.ts";
import { isDependencyFile } from "./dependencies/names.ts";
import { executables } from "./executables.ts";
import { hiddenText } from "./hidden-text.ts";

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

/**
 * The checks that need no model. They read excluded files too. `env` says which registries are the user's; with null
 * none is asked.
 */
export async function runChecks(view: View, env: NodeJS.ProcessEnv | null): Promise<Checked> {
  const { files } = await view.change(null);
  const dependencies = files.some(({ path }) => isDependencyFile(path))
    ? await (await import("./dependencies/provenance.ts")).provenance(view, files, env)
    : { claims: [], notices: [] };
  const inText = [addedSecrets, hiddenText, conflictMarkers].flatMap((check) => files.flatMap((file) => check(file)));
  return {
    claims: [...inText, ...(await executables(files, view.store)), ...dependencies.claims],
    notices: dependencies.notices,
  };
}
