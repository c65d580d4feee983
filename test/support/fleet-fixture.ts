import { afterAll, beforeAll } from "vitest";
import { joinFleet, startServer } from "./fleet.mjs";
import { openProject } from "./project.mjs";

/** One server for a file's tests. It gives each a project and a fleet; they may run at once, so pass the context. */
export function fleets(config?) {
  let server: Awaited<ReturnType<typeof startServer>>;
  beforeAll(async () => {
    server = await startServer({ config });
  });
  afterAll(() => server.close());
  return async ({ onTestFinished }, options?) => {
    const project = await openProject(options);
    onTestFinished(project.close);
    return { ...project, ...(await joinFleet(server, project)) };
  };
}
