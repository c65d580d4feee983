import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Notes } from "./notes.js";
import { route } from "./routes.js";

const notes = new Notes();

async function answer(request) {
  const user = request.headers["x-user"];
  if (!user) return { status: 401 };
  const url = new URL(request.url, "http://localhost");
  return route(notes, { user, method: request.method, url, body: await text(request) });
}

createServer(async (request, response) => {
  const { status, json } = await answer(request).catch(() => ({ status: 500 }));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
}).listen(8080, "127.0.0.1");
