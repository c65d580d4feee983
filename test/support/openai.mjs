// A loopback stand-in for an OpenAI-compatible endpoint. `reply` decides what it says: { submit }, { text } or
// { status, message }, and may add model, finish, or usage: null.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const EMPTY = { findings: [], not_covered: [], verdict: "pass", high_quality: false };

export async function startOpenAi(reply = () => ({ submit: {} })) {
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const text = body.messages.map(({ content }) => content).join("\n");
    const request = { body, text, headers: incoming.headers, path: incoming.url };
    endpoint.requests.push(request);
    const { submit, text: content, status, message, model = body.model, ...more } = await endpoint.reply(request);
    if (status) {
      response.writeHead(status, { "content-type": "application/json" });
      return response.end(JSON.stringify({ error: { message } }));
    }
    const { finish = submit ? "tool_calls" : "stop", usage = { prompt_tokens: 1000, completion_tokens: 100 } } = more;
    const send = (fields) =>
      response.write(`data: ${JSON.stringify({ id: "chat", object: "chat.completion.chunk", model, ...fields })}\n\n`);
    const delta = (fields, finish_reason = null) => send({ choices: [{ index: 0, delta: fields, finish_reason }] });
    response.writeHead(200, { "content-type": "text/event-stream" });
    delta({ role: "assistant", content });
    if (submit) {
      const call = { index: 0, id: "call", type: "function", function: { name: body.tools[0].function.name } };
      delta({ tool_calls: [call] });
      delta({ tool_calls: [{ index: 0, function: { arguments: JSON.stringify({ ...EMPTY, ...submit }) } }] });
    }
    delta({}, finish);
    if (usage) send({ choices: [], usage });
    response.end("data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const endpoint = {
    reply,
    requests: [],
    env: {
      REVIEW_GATE_OPINION_URL: `http://127.0.0.1:${server.address().port}/v1`,
      REVIEW_GATE_OPINION_KEY: "key-for-the-other-stand-in",
      REVIEW_GATE_OPINION_MODEL: "other-model",
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  return endpoint;
}
