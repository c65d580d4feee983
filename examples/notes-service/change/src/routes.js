const NOT_FOUND = { status: 404 };
const PAGE_SIZE = 20;

function pageOf(items, url) {
  const page = Number(url.searchParams.get("page") ?? 1);
  const start = (page - 1) * PAGE_SIZE;
  return items.slice(start, start + PAGE_SIZE);
}

export function route(notes, { user, method, url, body }) {
  if (url.pathname === "/notes") {
    if (method === "GET") return { status: 200, json: pageOf(notes.list(user), url) };
    if (method === "POST") return body ? { status: 201, json: notes.add(user, body) } : { status: 400 };
  }

  const id = Number(/^\/notes\/(\d+)$/.exec(url.pathname)?.[1]);
  if (method === "GET") {
    const note = notes.find(user, id);
    return note ? { status: 200, json: note } : NOT_FOUND;
  }
  if (method === "DELETE") return notes.remove(id) ? { status: 204 } : NOT_FOUND;
  return NOT_FOUND;
}
