// A loopback stand-in for Anthropic's Messages API, for the tests, the benchmarks and the example. It takes the replies
// that scripted-model.mjs lists, and a reply may add:
//   stopReason    in place of the natural one
//   category      of a refusal
//   blankText     a blank text block to put between two thinking blocks
//   waitMs        a delay before the first byte
//   streamMs      a delay after the first event
//   breakOff      closes the connection in the middle of the stream
//   streamError   the type of an error to send in the middle of the stream
//   brokenJson    makes the input of its tool calls invalid JSON
// Set `refusesStrict` to one of STRICT_REFUSALS, or `refusesBlankText` to true, to refuse as some endpoints do.
import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { asBlocks, billedInput, PromptCache, tokensIn, wholeInput } from "./prompt-cache.mjs";
import {
  callsOf,
  firstBroken,
  firstRoundOf,
  isSubmitTool,
  listenOnLoopback,
  PASS,
  sendJson,
} from "./scripted-model.mjs";

export { byReviewer, PASS } from "./scripted-model.mjs";

/** The bodies of the 400 with which each cloud refuses a strict tool. */
export const STRICT_REFUSALS = {
  bedrock: { message: "tools.3.custom.strict: Extra inputs are not permitted" },
  vertex: [
    {
      error: {
        code: 400,
        message:
          "Organization Policy constraint constraints/vertexai.allowedPartnerModelFeatures violated for `projects/1` attempting to use a disallowed feature structured_outputs",
        status: "FAILED_PRECONDITION",
      },
    },
  ],
};

const isBlank = ({ text }) => text?.trim() === "";

/** A thinking block is bound to the tools, the system prompt and all that comes before it. */
function signatureOf({ tools, system }, earlierMessages, earlierBlocks) {
  const blocks = [
    ...asBlocks(system),
    ...earlierMessages.flatMap(({ content }) => asBlocks(content)),
    ...earlierBlocks,
  ];
  const bound = [
    tools,
    blocks.map(({ type, text, content, input, signature }) => [type, text, content, input, signature]),
  ];
  return createHash("sha256").update(JSON.stringify(bound)).digest("hex").slice(0, 6);
}

/** The last turn's signatures are bound to the earlier ones, so only they need checking. */
function hasEditedThinking(body) {
  const { messages } = body;
  const turns = messages.filter(({ role }) => role === "assistant");
  if (turns.length === 0) return false;
  if (turns.some(({ content }) => content[0].type !== "thinking")) return true;
  const last = turns.at(-1);
  const earlierMessages = messages.slice(0, messages.indexOf(last));
  return last.content.some(
    ({ type, signature }, i) =>
      type === "thinking" && signature !== signatureOf(body, earlierMessages, last.content.slice(0, i)),
  );
}

/** Why the real API would answer 400, for the rules that this product could break. */
function brokenRule(body, { refusesBlankText }) {
  const blocks = [...asBlocks(body.system), ...body.messages.flatMap(({ content }) => asBlocks(content))];
  const strict = JSON.stringify((body.tools ?? []).filter((tool) => tool.strict));
  const calls = blocks.filter(({ type }) => type === "tool_use");
  const modelsOwn = body.messages.filter(({ role }) => role === "assistant").flatMap(({ content }) => content);
  return firstBroken({
    "sampling and forced tools are not supported": ["temperature", "top_p", "top_k", "tool_choice"].some(
      (key) => key in body,
    ),
    "a warm-up cannot be streamed": body.max_tokens === 0 && body.stream,
    "at most four cache breakpoints": blocks.filter((block) => block.cache_control).length > 4,
    "the body holds a lone surrogate": blocks.some(({ text }) => text?.isWellFormed() === false),
    "text content blocks must contain non-whitespace text": blocks.some(
      (block) => isBlank(block) && (refusesBlankText || !modelsOwn.includes(block)),
    ),
    "a strict schema has no bounds or unions": /"(oneOf|not|nullable|m(in|ax)(imum|Length|Items))":/.test(strict),
    "thinking blocks, and all that precedes them, cannot be modified": hasEditedThinking(body),
    "every call needs a result": calls.some(({ id }) => !blocks.some((block) => block.tool_use_id === id)),
  });
}

function summarise(body) {
  const blocks = body.messages.flatMap(({ content }) => asBlocks(content));
  const names = asBlocks(body.messages[0].content).flatMap(({ text }) => /^Reviewer: (.+)/.exec(text)?.[1] ?? []);
  const reviewers = names.at(-1)?.split(", ") ?? [];
  return {
    body,
    reviewers,
    reviewer: reviewers[0],
    isSecondRound: blocks.some((block) => block.type === "tool_use" && isSubmitTool(block)),
    warmUp: body.max_tokens === 0,
    turn: (body.messages.length - 1) / 2,
    text: [...asBlocks(body.system), ...blocks].map((block) => block.text ?? block.content ?? "").join("\n"),
    results: blocks.filter(({ type }) => type === "tool_result").map(({ content }) => content),
    submitTool: body.tools?.find(isSubmitTool),
  };
}

function contentOf(reply, { submitTool, turn, body }) {
  const calls = callsOf(reply, submitTool?.name, submitTool?.input_schema);
  const thinkingAfter = (blocks) => ({
    type: "thinking",
    thinking: "",
    signature: signatureOf(body, body.messages, blocks),
  });
  const opening = [thinkingAfter([])];
  if (reply.blankText !== undefined) {
    opening.push({ type: "text", text: reply.blankText });
    opening.push(thinkingAfter(opening));
  }
  return [
    ...opening,
    ...(reply.text ? [{ type: "text", text: reply.text }] : []),
    ...calls.map(([name, input], i) => ({ type: "tool_use", id: `call_${turn}_${i}`, name, input })),
  ];
}

async function stream(response, message, reply) {
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", {
    message: { ...message, content: [], stop_reason: null, usage: { ...message.usage, output_tokens: 0 } },
  });
  await sleep(reply.streamMs ?? (reply.breakOff ? 20 : 0));
  if (reply.breakOff) return response.destroy();
  if (reply.streamError) {
    send("error", { error: { type: reply.streamError, message: "a scripted failure" } });
    return response.end();
  }
  for (const [index, { input, ...block }] of message.content.entries()) {
    send("content_block_start", { index, content_block: input ? { ...block, input: {} } : block });
    if (input) {
      const partial_json = reply.brokenJson ? '{"a" 1 "b"}' : JSON.stringify(input);
      send("content_block_delta", { index, delta: { type: "input_json_delta", partial_json } });
    }
    send("content_block_stop", { index });
  }
  const { stop_reason, usage } = message;
  const stop_details = stop_reason === "refusal" ? { type: "refusal", category: reply.category ?? null } : null;
  send("message_delta", { delta: { stop_reason, stop_details }, usage });
  send("message_stop");
  response.end();
}

export async function startModel(reply = () => PASS) {
  const cache = new PromptCache();

  function total(measure) {
    const usages = model.requests.flatMap(({ usage }) => usage ?? []);
    return Math.round(usages.reduce((sum, usage) => sum + measure(usage), 0));
  }

  function replyTo(request) {
    if (request.warmUp) return model.warmUp(request);
    return request.isSecondRound ? model.secondRound(request) : model.reply(request);
  }

  async function handle(incoming, response) {
    const sendError = (status, error, headers) => sendJson(response, status, { type: "error", error }, headers);
    const body = await json(incoming);
    if (model.refusesStrict && body.tools?.some(({ strict }) => strict)) {
      model.strictRefusals++;
      return sendJson(response, 400, model.refusesStrict);
    }
    const broken = brokenRule(body, model);
    if (broken) return sendError(400, { type: "invalid_request_error", message: broken });

    const request = { ...summarise(body), headers: incoming.headers, at: performance.now() };
    model.requests.push(request);
    response.on("close", () => {
      request.isClosed = true;
    });
    const scripted = await replyTo(request);
    if (scripted.hang) return;
    if (scripted.status) {
      const error = { type: "api_error", message: "a scripted failure", ...scripted.error };
      return sendError(scripted.status, error, scripted.headers);
    }
    const { usage, begin } = cache.bill(body);
    const content = request.warmUp ? [] : contentOf(scripted, request);
    request.usage = { ...usage, output_tokens: request.warmUp ? 0 : tokensIn(content) };
    const naturalStopReason = content.at(-1)?.type === "tool_use" ? "tool_use" : "end_turn";
    const message = {
      id: "message",
      type: "message",
      role: "assistant",
      model: body.model,
      content,
      stop_reason: scripted.stopReason ?? naturalStopReason,
      usage: request.usage,
    };
    await sleep(scripted.waitMs ?? 0);
    begin();
    if (body.stream) await stream(response, message, scripted);
    else sendJson(response, 200, message);
  }

  const { url, close } = await listenOnLoopback(handle);
  const model = {
    url,
    reply,
    secondRound: () => PASS,
    warmUp: () => ({ stopReason: "max_tokens" }),
    refusesStrict: null,
    refusesBlankText: false,
    /** How many requests it has refused for a strict tool. They are not among `requests`. */
    strictRefusals: 0,
    requests: [],
    asked: (name) => firstRoundOf(model.requests, name),
    billed: () => total(billedInput),
    uncached: () => total(wholeInput),
    /** Forgets the requests, and lets the cache expire. */
    reset() {
      model.requests = [];
      model.strictRefusals = 0;
      cache.clear();
    },
    close,
  };
  return model;
}
