import { adminRoutes } from "./admin.js";
import type { Handler, Queue } from "./http.js";

const forAdmins =
  (handler: Handler): Handler =>
  (request) =>
    request.user?.role === "admin" ? handler(request) : { status: 403 };

export function app(queue: Queue): Handler {
  const routes = new Map(Object.entries(adminRoutes(queue)).map(([path, handler]) => [path, forAdmins(handler)]));
  return (request) => routes.get(request.path)?.(request) ?? { status: 404 };
}
