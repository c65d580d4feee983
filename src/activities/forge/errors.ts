import { GateError, messageOf } from "../../gate/errors.ts";
import { clip, oneLine } from "../../gate/text.ts";

/** How long to wait out a rate limit, and how often. Past that the job would only hold its runner. */
export const PATIENCE = { seconds: 120, retries: 3, requestMs: 60_000 };

export class ForgeError extends GateError {
  readonly status: number | undefined;

  /** `needs` says what the token must be allowed. */
  constructor(cause: unknown, about: { host: string; status: number | undefined; token: string; needs: string }) {
    const { host, status, token, needs } = about;
    // fetch quotes a header that is not valid, line breaks and all.
    const hidden = token.split(/\s+/).reduce((text, part) => text.replaceAll(part, "[credential]"), messageOf(cause));
    const said = clip(oneLine(hidden), 300).replace(/\.$/, "");
    const isDenied = [401, 403, 404].includes(status ?? 0) && !/rate limit/i.test(said);
    const remedy = isDenied ? `The token needs ${needs}.` : "Run the job again.";
    super(`${host} ${status ? `answered ${status}` : "failed"}: ${said}. ${remedy}`);
    this.status = status;
  }
}

/** For `.catch`: what these statuses mean. Any other failure stands. */
export const ifStatus =
  <T>(statuses: number[], meaning: T) =>
  (error: unknown): T => {
    if (error instanceof ForgeError && statuses.includes(error.status ?? 0)) return meaning;
    throw error;
  };
