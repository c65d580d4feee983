const NOT_FOUND = { status: 404 };

export function route(notes, { user, method, url, body }) {
  if (url.pathname === "/notes") {
    if (method === "GET") return { status: 200, json: notes.list(user) };
    if (method === "POST") return body ? { status: 201, json: notes.add(user, body) } : { status: 400 };
  }

  const id = Number(/^\/notes\/(\d+)$/.exec(url.pathname)?.[1]);
  if (method === "GET") {
    const note = notes.find(user, id);
    return note ? { status: 200, json: note } : NOT_FOUND;
  }
  return NOT_FOUND;
}
