import { GUARD, globList, isLockfile, isRuleFolder, type Risk, riskClassifier } from "../../gate/surface.ts";
import type { Entry, Side } from "../git/diff.ts";
import { SUBMODULE, SYMLINK } from "../git/store.ts";
import type { Mark } from "../rules/attributes.ts";
import { aliasesOf, type Located } from "../rules/links.ts";
import type { Rules } from "../rules/rules.ts";

/** A changed file, with what its names and the rules say of it before it is read. */
export interface Sorted extends Entry {
  /** One for each side that exists. */
  risks: Risk[];
  /** Why no model reads it. */
  excluded: string | null;
  /** On disk it may be the plaintext of an encrypted file, so nothing reads it at all. */
  withheld: boolean;
}

export const WITHHELD = "stored through a git filter, such as LFS or git-crypt";

const CLOSED = "in a folder that the policy keeps from reviewers";

export const isClosed = ({ briefing }: Rules, path: string): boolean =>
  briefing.closedFolders?.some((folder) => path.startsWith(`${folder}/`)) ?? false;

export const sidesOf = ({ before, after }: Entry): Side[] => [before ?? [], after ?? []].flat();

export function sortEntries(
  entries: readonly Entry[],
  rules: Rules,
  marks: ReadonlyMap<string, Mark>,
  links: Located["links"],
): Sorted[] {
  const riskAt = riskClassifier(rules.config.sensitive, rules.guideNames);
  /** What a rule links to is a rule, and so is a link or a submodule in the place of a folder of them. */
  function riskOf({ path, mode }: Side): Risk {
    const standsIn = mode === SYMLINK || mode === SUBMODULE;
    const isGuard = (name: string) => riskAt(name).guard || (standsIn && isRuleFolder(name));
    return (standsIn && isGuard(path)) || aliasesOf(links, path).some(isGuard) ? GUARD : riskAt(path);
  }
  const configured = globList(rules.config.exclude);

  function reasonFor(side: Side): string | null {
    const { path, mode } = side;
    const mark = marks.get(path);
    if (mark === "filtered") return WITHHELD;
    if (isClosed(rules, path)) return CLOSED;
    if (riskOf(side).guard || configured(path) === false) return null;
    if (configured(path)) return "excluded in the config";
    if (mark) return `marked as ${mark}`;
    return isLockfile(path) && mode !== SYMLINK ? "a lockfile" : null;
  }

  function sort(entry: Entry): Sorted[] {
    const { before, after } = entry;
    const reasons = sidesOf(entry).map(reasonFor);
    // A move into or out of an excluded place is a deletion and an addition, so that neither hides behind the other.
    if (before && after && before.path !== after.path && reasons[0] !== reasons[1]) {
      return [...sort({ path: before.path, before, after: null }), ...sort({ path: after.path, before: null, after })];
    }
    const excluded = reasons.includes(null) ? null : (reasons[0] ?? null);
    return [
      { ...entry, risks: sidesOf(entry).map(riskOf), excluded, withheld: excluded === WITHHELD || excluded === CLOSED },
    ];
  }
  return entries.flatMap(sort);
}
