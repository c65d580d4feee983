import { linesOf } from "../../../gate/text.ts";
import type { Manifest } from "./manifest.ts";
import { pythonName } from "./names.ts";

const COMMENT = /(^|\s)#.*/s;
/** Python ends a line at more characters than git does. */
const OTHER_BREAKS = /[^\P{Cc}\t]|[\u2028\u2029]/u;

/** The name in a PEP 508 requirement. A bare path, URL or archive has none. */
export function requirementOf(text: string): { name: string; fromRegistry: boolean } | null {
  const [, name, next] = /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\]\s*)?($|[@;(<>=!~]|(?<=\s)--)/i.exec(text.trim()) ?? [];
  if (!name || /\.(whl|zip|tgz|tar|tar\.(gz|bz2|xz))$/i.test(name)) return null;
  return { name: pythonName(name), fromRegistry: next !== "@" };
}

/** The lines as pip reads them: continuations joined, and comments gone. */
function* statementsIn(text: string): Generator<{ statement: string; line: number }> {
  let parts: string[] = [];
  let first = 0;
  const rows = [...linesOf(text), ""].flatMap((whole, i) =>
    whole.split(OTHER_BREAKS).map((row) => ({ row, line: i + 1 })),
  );
  for (const { row, line } of rows) {
    const continues = row.trimEnd().endsWith("\\") && !COMMENT.test(row);
    if (parts.length === 0) first = line;
    parts.push(continues ? row.trimEnd().slice(0, -1) : row);
    if (continues) continue;
    yield { statement: parts.join("").replace(COMMENT, ""), line: first };
    parts = [];
  }
}

export function readRequirements(text: string): Manifest {
  const statements = [...statementsIn(text)];
  if (
    statements.some(
      ({ statement }) => /^\s*\w+\s+[a-z][^/\\]*$/i.test(statement) && !/\.(whl|zip|gz)\b/.test(statement),
    )
  )
    throw new SyntaxError("This is prose, and pip would refuse it.");
  const required = statements.flatMap(({ statement, line }) => {
    const requirement = requirementOf(statement);
    return requirement ? { ...requirement, lines: [line] } : [];
  });
  return {
    ...{ ecosystem: "python", name: undefined, isWorkspaceRoot: false },
    dependencies: required.filter(({ fromRegistry }) => fromRegistry),
    elsewhere: required.filter(({ fromRegistry }) => !fromRegistry).map(({ name }) => name),
    indexes: statements.flatMap(
      ({ statement }) => /^\s*(?:-i|--(?:extra-)?index-url)[\s=]*(\S+)/.exec(statement)?.[1] ?? [],
    ),
  };
}
