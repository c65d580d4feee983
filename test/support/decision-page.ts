// A visitor of the decision page who has no browser.
import { eventually } from "./project.mjs";

const ANNOUNCED = /Decide in your browser: (\S+)\n/;

/** The link that a started command prints. */
export async function pageLinkOf(command): Promise<string> {
  return eventually(() => {
    if (command.hasEnded()) throw new Error(`It ended with no link:\n${command.seen.stderr}`);
    return ANNOUNCED.exec(command.seen.stderr)?.[1];
  }, "the decision page's link");
}

/** The words of a document's body, on one line. */
export const wordsIn = (markup: string): string =>
  markup
    .replace(/^.*<body>/s, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .replace(/\s+/g, " ")
    .trim();

async function pageOf(response: Response) {
  const markup = await response.text();
  const [, runId] = /name="runId" value="([^"]+)"/.exec(markup) ?? [];
  return {
    status: response.status,
    headers: response.headers,
    url: response.url,
    markup,
    words: wordsIn(markup),
    runId,
    /** Posts one of the page's forms, and gives the page that follows. */
    async answer(fields: Record<string, string>) {
      const body = new URLSearchParams({ runId, ...fields });
      return pageOf(await fetch(response.url.replace(/\?.*/, ""), { method: "POST", body }));
    },
  };
}

export const visit = async (link: string) => pageOf(await fetch(link));
