import { runInProcess, startInProcess } from "./command-in-process.ts";
import { aProject } from "./fixtures.ts";
import { REVIEW } from "./project.mjs";
import { useSharedServer } from "./shared-server.ts";

/**
 * Like `aProject`, but `run`, `review` and `startInProcess` run the command in this process. `start` still starts the
 * built command. All use the shared server. A test that stops the server, or looks at all that is on it, passes `ownServer`.
 */
export async function anInProcessProject({ ownServer = false, ...options } = {}) {
  const server = ownServer ? null : await useSharedServer();
  const project = await aProject(options);
  server?.linkTo(project.env);

  /** A command's folder and variables. Its state folder is given the shared server. */
  function placeFor({ cwd = project.dir, env: more = {} } = {}) {
    const env = { ...project.env, ...more };
    server?.linkTo(env);
    return { cwd, env };
  }

  const run = (args: string[], options?) => runInProcess(args, placeFor(options));

  return {
    ...project,
    run,
    start: (args: string[], options?) => project.start(args, { ...options, ...placeFor(options) }),
    startInProcess: (args: string[], options?) => startInProcess(args, placeFor(options)),
    review: (...args: string[]) => run([...REVIEW, ...args]),
  };
}
