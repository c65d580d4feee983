// One request to a host's API, for the clients that bring no transport of their own.
import { setTimeout as sleep } from "node:timers/promises";
import { type Caller, ForgeError, RETRY_LIMITS } from "./errors.ts";

const TOO_MANY_REQUESTS = 429;

interface HostResponse {
  status: number;
  headers: Headers;
  text: string;
}

/** Both hosts explain a refusal in `message`. GitLab sometimes uses another field, and a gateway answers in HTML. */
function messageIn(text: string): string {
  try {
    const { message } = JSON.parse(text);
    return typeof message === "string" ? message : text;
  } catch {
    return text;
  }
}

/** Only a rate limit is retried: any other failed write may have gone through. */
export function requester(fetch: typeof globalThis.fetch, caller: Caller) {
  async function sendOnce(url: string, init: RequestInit): Promise<HostResponse> {
    try {
      const signal = AbortSignal.timeout(RETRY_LIMITS.requestMs);
      // A redirect would take the token's header along to another host.
      const response = await fetch(url, { ...init, signal, redirect: "manual" });
      return {
        status: response.status,
        headers: response.headers,
        text: await response.text(),
      };
    } catch (error) {
      // All that fetch says itself is "fetch failed".
      throw new ForgeError(error instanceof TypeError ? (error.cause ?? error) : error, caller);
    }
  }

  return async (url: string, init: RequestInit): Promise<HostResponse> => {
    for (let retries = 0; ; retries++) {
      const response = await sendOnce(url, init);
      const { status, headers, text } = response;
      if (status < 300) return response;
      const seconds = Number(headers.get("retry-after")) || 60;
      const isWithinLimits = seconds <= RETRY_LIMITS.seconds && retries < RETRY_LIMITS.retries;
      if (status !== TOO_MANY_REQUESTS || !isWithinLimits) throw new ForgeError(messageIn(text), caller, status);
      await sleep(seconds * 1000);
    }
  };
}

/** A server's address that leads to a login page, or to another program, answers with something else. */
export function jsonIn({ text }: HostResponse, caller: Caller) {
  try {
    return text ? JSON.parse(text) : null;
  } catch {
    throw new ForgeError("the answer is not JSON, so check the server's address", caller);
  }
}
