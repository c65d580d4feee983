import { createHash } from "node:crypto";

const tagOf = (body) => `"${createHash("sha1").update(body).digest("base64url")}"`;

function isCurrent(header, tag) {
  const held = header.split(",").map((each) => each.trim().replace(/^W\//, ""));
  return held.includes(tag) || held.includes("*");
}

/** `files` maps each path to the type and body of a file that is built into the server. */
export function assetHandler(files) {
  const tagged = new Map([...files].map(([path, file]) => [path, { ...file, etag: tagOf(file.body) }]));
  return (request, response) => {
    const file = tagged.get(request.url);
    if (!file) return response.writeHead(404).end();
    const { type, body, etag } = file;
    const reads = request.method === "GET" || request.method === "HEAD";
    if (reads && isCurrent(request.headers["if-none-match"] ?? "", etag)) {
      return response.writeHead(304, { etag }).end();
    }
    return response.writeHead(200, { "content-type": type, etag }).end(body);
  };
}
