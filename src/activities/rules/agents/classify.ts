import type { Tier } from "../../../gate/reviewer.ts";
import { type AgentFile, stemOf } from "./agent-file.ts";
import * as WORDS from "./vocabulary.ts";

type Described = Pick<AgentFile, "name" | "description">;

const has = (text: string, words: RegExp): boolean => text.search(words) >= 0;

/** Where the first of the words is; Infinity when there is none. */
const position = (text: string, words: RegExp): number => (has(text, words) ? text.search(words) : Infinity);

const last = (text: string, words: RegExp) => [...text.matchAll(words)].at(-1);

const wordsOfName = (name: string): string =>
  name
    .replace(/(?<=[a-z])(?=[A-Z][a-z])/g, " ")
    .replace(/[-_.:/]/g, " ")
    .toLowerCase();

/** The first sentence, which says what an agent does. Later ones say when, and name other agents. */
function opening(description: string): string {
  const [sentence = ""] = description
    .toLowerCase()
    .replace(/^use (?:this (?:sub)?agent |proactively )?(?:when (?:you need|the user (?:wants|asks|needs)) )?/, "")
    .replace(/\b[a-z]{1,30}-(?:reviewer|critic|auditor)\b/g, "")
    .split(/[.!?] |。/, 1);
  // "After writing code" and "before review" give an occasion, and "never fixes" is no job.
  return sentence.replace(/\b(?:after|before|never|not|without) (?:\S+ (?:or|and) )?\S+/g, "");
}

/** Whether the file is about agents, or a pattern for one, and not an agent. */
export function isScaffolding({ file, name }: AgentFile): boolean {
  const stem = stemOf(file);
  return (
    /^(?:_|(?:readme|index|claude|agents|changelog|contributing|license)(?:$|\.))/i.test(stem) ||
    /^readme[-_](?:[a-z]{2}|agents)$|(?:^|[-_.])(?:template|example|sample)$/i.test(stem) ||
    /\/_?(?:templates?|examples?|archived?|deprecated|disabled)\//i.test(file) ||
    /^[{<[]|\{\{/.test(name)
  );
}

/** Why its name or description shows that it has another job; null when they do not. */
export function otherJob({ name, description }: Described): string | null {
  const title = wordsOfName(name);
  const lead = opening(description);

  // English names end in their role: a review-writer writes, and a writer-reviewer reviews.
  const role = Math.max(last(title, WORDS.REVIEWER_ROLES)?.index ?? -1, last(title, WORDS.CHECKER_ROLES)?.index ?? -1);
  const other = last(title, WORDS.OTHER_ROLES);
  if (other && other.index > role) return `its name gives it another job ("${other[0]}")`;

  const subject = last(title, WORDS.NOT_CODE);
  const readsCode = has(title, WORDS.CODE) || position(lead, WORDS.CODE) < position(lead, WORDS.NOT_CODE);
  if (subject && !readsCode) return `its subject ("${subject[0]}") is not code or docs`;
  if (has(title, WORDS.REVIEWER_ROLES)) return null;

  const examines = Math.min(position(lead, WORDS.REVIEWING), position(lead, WORDS.EXAMINING));
  if (position(lead, WORDS.MAKING) < examines) {
    return `its description gives it another job ("${lead.match(WORDS.MAKING)?.[0]}")`;
  }
  return null;
}

/** Why it is not taken for a reviewer of code or docs; null when it is. The first rule that applies decides. */
export function whyNotReviewer(agent: AgentFile): string | null {
  if (isScaffolding(agent)) return "it is a README, a template or an archived agent";
  if (!agent.description && !agent.body) return "it is empty";
  const job = otherJob(agent);
  if (job) return job;

  const title = wordsOfName(agent.name);
  const lead = opening(agent.description);
  const aboutCode = has(`${title} ${lead}`, WORDS.CODE);
  if (agent.tier !== null || has(title, WORDS.REVIEWER_ROLES)) return null;
  if (has(lead, WORDS.NOT_CODE) && !aboutCode) return "what it examines is not code or docs";
  if (has(title, WORDS.CHECKER_ROLES) || /\/review(?:s|ers?)?\//i.test(agent.file)) return null;

  // A maker's description often lists reviews among many duties; a reviewer's leads with them.
  const firstDuty = lead.split(/,| and /, 1).join("");
  if (has(title, WORDS.MAKER_ROLES)) {
    if (has(firstDuty, WORDS.REVIEWING)) return null;
    return `its name gives it another job ("${last(title, WORDS.MAKER_ROLES)?.[0]}")`;
  }
  if (has(lead.split(",", 1).join(""), WORDS.REVIEWING)) return null;
  if (has(firstDuty, WORDS.EXAMINING) && aboutCode) return null;
  return "neither its name nor its description says that it reviews code or docs";
}

export const namedForDocs = (name: string): boolean =>
  has(wordsOfName(name), WORDS.DOCS) && !has(wordsOfName(name), WORDS.SAFETY);

/** Safety is 1, a domain 2 and quality 3. The name settles it where it can. */
export function tierBySubject({ name, description }: Described): Tier {
  const title = wordsOfName(name);
  const lead = opening(description);
  if (namedForDocs(name)) return "doc";
  if (has(title, WORDS.SAFETY)) return 1;

  // "Checks handlers against the docs" and "reviews code and docs" are not about documentation.
  const object = lead.split(/,|、| (?:and|against|with|per|using|from|in|to the) /, 1).join("");
  if (has(object, WORDS.DOCS) && !has(lead, WORDS.SAFETY) && !/\b(?:and|,) (?:code|tests)\b/.test(lead)) return "doc";
  if (has(title, WORDS.QUALITY)) return 3;

  const safetyFirst = position(lead, WORDS.SAFETY) < position(lead, WORDS.QUALITY);
  const roles = [WORDS.REVIEWER_ROLES, WORDS.CHECKER_ROLES, WORDS.FILLER];
  const domain = roles.reduce((rest, words) => rest.replace(words, ""), title).trim();
  if (safetyFirst && has(object, WORDS.SAFETY)) return 1;
  return domain ? 2 : 3;
}
