// The web UI shows payloads unsealed and can send answers, so other users of the machine and other web pages must not
// reach it. This server checks each request, and then relays it to Temporal's pages or to the server's API.
import { createHash } from "node:crypto";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { buffer, text } from "node:stream/consumers";
import { messageOf } from "../../gate/errors.ts";
import { callApi, callPort } from "../server/api.ts";
import { listen, portRefused } from "../server/ports.ts";
import { isFirstParty, pathUnder } from "./browsers.ts";
import { withListColumns } from "./list-columns.ts";
import { isMessage, sealRequest, sealSignal, unsealResponse } from "./messages.ts";
import { UI_SCRIPT } from "./ui-script.ts";

export interface WebUi {
  key: Buffer;
  apiPort(): Promise<number>;
  pagesPort(): Promise<number>;
}

interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body: string | Buffer;
}

const SAFETY_HEADERS = {
  // The address may hold the token.
  "referrer-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "x-frame-options": "SAMEORIGIN",
};

const CACHE_FOR_A_YEAR = "private, max-age=31536000, immutable";

/** Gives the workflow's id, and a signal's name if there is one: `/api/v1/namespaces/default/workflows/ID/signal/NAME`. */
const WORKFLOW_ROUTE = /^\/api\/v1\/namespaces\/[^/]+\/workflows\/([^/?]+)(?:\/signal\/([^/?]+))?/;

/** The UI's settings are the one part of the API that the server itself does not have. */
const isApi = (path: string): boolean => path.startsWith("/api/") && !path.startsWith("/api/v1/settings");

const plainReply = (status: number, message: string): Reply => ({
  status,
  headers: { "content-type": "text/plain; charset=utf-8" },
  body: `${message}\n`,
});

function sealedBody(key: Buffer, path: string, body: string): string {
  const request: unknown = JSON.parse(body || "{}");
  if (!isMessage(request)) throw new Error("the request is not a JSON object");
  const [, workflowId = "", signal] = WORKFLOW_ROUTE.exec(path) ?? [];
  const sealed = signal
    ? sealSignal(key, request, decodeURIComponent(workflowId), decodeURIComponent(signal))
    : sealRequest(key, request, decodeURIComponent(workflowId));
  return JSON.stringify(sealed);
}

async function fromApi(ui: WebUi, request: IncomingMessage, path: string, signal: AbortSignal): Promise<Reply> {
  const { method } = request;
  const body = method === "POST" ? sealedBody(ui.key, path, await text(request)) : undefined;
  const response = await callApi(await ui.apiPort(), path, { method, body, signal });
  const unsealed = unsealResponse(ui.key, JSON.parse(await text(response)));
  return {
    status: response.statusCode ?? 502,
    headers: {
      "content-type": "application/json",
      "cache-control": "no-store",
    },
    body: JSON.stringify(withListColumns(path, unsealed)),
  };
}

/**
 * The UI's first page, with our additions, and with its scripts and routes under the root. Temporal's --ui-public-path
 * would show the token to anyone who lists processes, and it breaks `/render`.
 */
function movedUnder(root: string, page: string): string {
  const moved = page
    .replaceAll('"/_app/', `"${root}/_app/`)
    .replace('base: ""', `base: "${root}"`)
    .replace("<script>", `<script>${UI_SCRIPT}`);
  // The page's security policy admits its one script by its hash.
  const [, script = ""] = /<script>(.*?)<\/script>/s.exec(moved) ?? [];
  const hash = createHash("sha256").update(script).digest("base64");
  return moved.replace(/'sha256-[^']+'/, `'sha256-${hash}'`);
}

async function fromPages(ui: WebUi, root: string, path: string, signal: AbortSignal): Promise<Reply> {
  const response = await callPort(await ui.pagesPort(), path, { signal });
  const headers = { ...response.headers };
  for (const name of ["content-length", "transfer-encoding", "set-cookie"]) delete headers[name];
  const content = await buffer(response);
  const isHtml = headers["content-type"]?.startsWith("text/html");
  // A page loads some 170 files. Each has a hash in its name, yet Temporal does not let the browser keep it.
  if (path.startsWith("/_app/immutable/") && response.statusCode === 200 && !isHtml)
    headers["cache-control"] = CACHE_FOR_A_YEAR;
  // `/render` gives back a finding's text. The root holds the token, so it must never be written into that text.
  const needsRoot = isHtml && !path.startsWith("/render");
  return {
    status: response.statusCode ?? 502,
    headers,
    body: needsRoot ? movedUnder(root, content.toString()) : content,
  };
}

async function replyTo(ui: WebUi, root: string, request: IncomingMessage, signal: AbortSignal): Promise<Reply> {
  if (!isFirstParty(request)) return plainReply(403, "This web UI answers only its own pages, at 127.0.0.1.");
  const path = pathUnder(root, request.url ?? "");
  if (path === null) return plainReply(403, "Use the whole link that `review-gate status` prints.");
  return isApi(path) ? fromApi(ui, request, path, signal) : fromPages(ui, root, path, signal);
}

/** Serves the UI under `root`, which is a slash and the token, or empty. Returns a function that stops it. */
export async function listenForBrowsers(port: number, root: string, ui: WebUi): Promise<() => void> {
  async function respond(request: IncomingMessage, response: ServerResponse) {
    const disconnected = new AbortController();
    response.on("close", () => disconnected.abort());
    const { status, headers, body } = await replyTo(ui, root, request, disconnected.signal).catch((error) =>
      plainReply(502, `The web UI failed: ${messageOf(error)}.`),
    );
    response.writeHead(status, { ...headers, ...SAFETY_HEADERS }).end(body);
  }
  // The UI puts a whole page of Markdown in the address of `/render`.
  const server = createServer({ maxHeaderSize: 2 ** 20 }, respond);
  await listen(server, port).catch((error) => {
    throw portRefused(port, error);
  });
  return () => server.close().closeAllConnections();
}
