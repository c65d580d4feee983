import { uniqueBy } from "../../../gate/collections.ts";
import { at, listOf, stringsOf, valuesOf } from "./data.ts";
import type { Ecosystem } from "./names.ts";
import type { Registry } from "./registry.ts";

const AT_ONCE = 8;
const REQUEST_MS = 5_000;
const TOTAL_MS = 30_000;
const ANSWER_BYTES = 16 * 1024 * 1024;

export interface Question {
  ecosystem: Ecosystem;
  name: string;
  /** Asked in order, until one has it. */
  registries: Registry[];
}

export type Answer =
  /** `publishedAt` is null where the registry keeps no dates, and `unread` where its answer was too long or slow. */
  | { status: "found"; publishedAt: number | null | "unread" }
  | { status: "missing" }
  /** Neither text holds anything that the registry sent, or more of its address than the host. */
  | { status: "unknown"; host: string; why: string };

const MISSING: Answer = { status: "missing" };

function foundWith(dates: unknown[]): Answer {
  const times = stringsOf(dates).map(Date.parse).filter(Number.isFinite);
  return { status: "found", publishedAt: times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : null };
}

const PROTOCOLS = {
  npm: {
    // The abbreviated document has no dates.
    accept: "application/json",
    pathOf: (name: string) => name.replace("/", "%2f"),
    answerIn(body: string): Answer {
      const json: unknown = JSON.parse(body);
      const isWithdrawn = at(json, "time", "unpublished") && valuesOf(at(json, "versions")).length === 0;
      return isWithdrawn ? MISSING : foundWith(valuesOf(at(json, "time")));
    },
  },
  python: {
    // PEP 691, with the dates of PEP 700. Many indexes have only the older HTML.
    accept: "application/vnd.pypi.simple.v1+json, text/html;q=0.1",
    pathOf: (name: string) => `${name}/`,
    answerIn: (body: string): Answer =>
      foundWith(
        body.trimStart().startsWith("{")
          ? listOf(at(JSON.parse(body), "files")).map((file) => at(file, "upload-time"))
          : [...body.matchAll(/data-upload-time="([^"]{1,40})"/g)].map(([, time]) => time),
      ),
  },
};

async function bodyOf(response: Response): Promise<string | null> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > ANSWER_BYTES) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** Answers every question, in a bounded time. A registry that is silent once is not asked again. */
export async function lookUp(questions: readonly Question[]): Promise<Answer[]> {
  const deadline = Date.now() + TOTAL_MS;
  const silent = new Set<string>();

  async function ask({ ecosystem, name }: Question, { url, authorization }: Registry): Promise<Answer> {
    if (!url) return { status: "unknown", host: "in your settings", why: "has no valid http or https address" };
    const unknown = (why: string): Answer => ({ status: "unknown", host: url.host, why });
    const leftMs = deadline - Date.now();
    if (silent.has(url.href)) return unknown("did not answer");
    if (leftMs <= 0) return unknown(`was not asked within the ${TOTAL_MS / 1000} s allowed`);
    const { accept, pathOf, answerIn } = PROTOCOLS[ecosystem];
    // fetch drops the credential when it is redirected to another origin.
    const response = await fetch(url.href + pathOf(name), {
      headers: { accept, ...(authorization && { authorization }) },
      signal: AbortSignal.timeout(Math.min(REQUEST_MS, leftMs)),
    }).catch(() => null);
    if (!response) {
      silent.add(url.href);
      return unknown("did not answer");
    }
    if (!response.ok) {
      await response.body?.cancel().catch(() => {});
      return [404, 410].includes(response.status) ? MISSING : unknown(`answered ${response.status}`);
    }
    const body = await bodyOf(response).catch(() => null);
    try {
      return body === null ? { status: "found", publishedAt: "unread" } : answerIn(body);
    } catch {
      return unknown("did not answer as a registry does");
    }
  }

  async function settle(question: Question): Promise<Answer> {
    let doubt: Answer | undefined;
    for (const registry of uniqueBy(question.registries, ({ url }) => url?.href)) {
      const answer = await ask(question, registry);
      if (answer.status === "found") return answer;
      if (answer.status === "unknown") doubt ??= answer;
    }
    return doubt ?? MISSING;
  }

  const answers: Answer[] = [];
  const shared = new Map<string, Promise<Answer>>();
  const queue = questions.entries();
  const work = async () => {
    for (const [i, question] of queue) {
      const key = JSON.stringify(question);
      const answer = shared.get(key) ?? settle(question);
      shared.set(key, answer);
      answers[i] = await answer;
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return answers;
}
