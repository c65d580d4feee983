import type { APIError } from "@anthropic-ai/sdk";
import { deepestMessage } from "../../gate/errors.ts";
import type { Gap } from "../../gate/report.ts";
import { clip, oneLine } from "../../gate/text.ts";
import { credentialsRemedy } from "./provider.ts";

export type ModelError = { permanent: Gap } | { temporary: string; retryAfterMs: number | undefined };

const SPEND_LIMITS = ["enforced_spend_limit_reached", "contract_spend_limit_reached"];
const TEMPORARY_STATUSES = [408, 409, 429, 499];

/** A gateway may echo the request's headers in its error, and a header that is not valid is quoted by fetch. */
export function withoutCredentials(text: string, env: NodeJS.ProcessEnv): string {
  const values = Object.entries(env).flatMap(([name, value]) =>
    /KEY|TOKEN|SECRET|PASSWORD/.test(name) ? (value?.split(/\s+/) ?? []) : [],
  );
  return values
    .filter((value) => value.length >= 8)
    .reduce((clean, value) => clean.replaceAll(value, "[credential]"), text)
    .replace(/(:\/\/)[^\s/@]+@/g, "$1");
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const header = headers?.get("retry-after") ?? "";
  const ms = Number(headers?.get("retry-after-ms")) || Number(header) * 1000 || Date.parse(header) - Date.now();
  return ms > 0 ? ms : undefined;
}

const isAboutCredentials = (error: unknown): boolean =>
  error instanceof Error &&
  (/CredentialsError|WorkloadIdentityError/.test(error.constructor.name) || isAboutCredentials(error.cause));

/** The one place where an error from the model's API is sorted into permanent and temporary. */
export function classify(error: unknown, model: string, env: NodeJS.ProcessEnv): ModelError {
  // Bedrock's and Vertex's packages bring their own copy of the SDK, so errors are known by shape and not by class.
  const api = error instanceof Error && "apiMessage" in error ? (error as APIError) : undefined;
  const said = clip(oneLine(withoutCredentials(api?.apiMessage ?? deepestMessage(error), env)), 300).replace(/\.$/, "");
  const status: number | undefined = api?.status;
  const answer = `${status}: ${said}`;
  const permanent = (cause: Gap["cause"], reason: string) => ({ permanent: { cause, reason } });
  const setKey = credentialsRemedy(env);

  if (isAboutCredentials(error)) {
    return permanent("credentials", `there are no usable credentials for the model. ${setKey}`);
  }
  if (/invalid header value|to a ByteString/i.test(said)) {
    return permanent("credentials", `the key holds a character that no key has. ${setKey}`);
  }
  if (/Invalid URL|unknown scheme/i.test(said) && !status) {
    return permanent("request-refused", "ANTHROPIC_BASE_URL is not an http or https URL. Correct it, or unset it.");
  }
  if (status === 401 || status === 403)
    return permanent("credentials", `the API refused the credentials (${answer}). ${setKey}`);
  if (
    status === 402 ||
    SPEND_LIMITS.includes(api?.errorCode ?? "") ||
    (status === 400 && /credit balance/i.test(said))
  ) {
    return permanent("billing", `the account cannot pay (${answer}). Add credit, or raise its spend limit.`);
  }
  if (status === 404) {
    return permanent(
      "model",
      `the API does not know the model ${model} (${answer}). Check --model, the config and ANTHROPIC_BASE_URL.`,
    );
  }
  if (status && status < 500 && !TEMPORARY_STATUSES.includes(status)) {
    return permanent(
      "request-refused",
      `the API refused the request (${answer}). Check that the endpoint and the model ${model} support it.`,
    );
  }
  return { temporary: status ? answer : said, retryAfterMs: retryAfterMs(api?.headers) };
}
