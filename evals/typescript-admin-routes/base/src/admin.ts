import type { Handler, Queue } from "./http.js";

export function adminRoutes(queue: Queue): Record<string, Handler> {
  return {
    "/admin/pending": () => ({ status: 200, body: queue.pending() }),
    "/admin/failed": ({ user }) => {
      if (user?.role !== "admin") return { status: 403 };
      return { status: 200, body: queue.failed() };
    },
  };
}
