// Temporal's SDK gives each worker a VM context for its workflows. When the worker stops, one AsyncLocalStorage of that
// context stays enabled, which keeps the context alive and slows every later promise in the process. A command's process
// ends after two or three workers, but a test process starts hundreds. So here the workers share their contexts.
import { Worker } from "@temporalio/worker";

const createOwn = Worker.createWorkflowCreator.bind(Worker);
const shared = new Map();

async function createShared(bundle, options, logger) {
  const creator = await createOwn(bundle, options, logger);
  // To enforce this limit, Node starts a thread for each call into the context. With debugMode the limit is 49 days.
  creator.isolateExecutionTimeoutMs = undefined;
  return {
    createWorkflow: (workflowOptions) => creator.createWorkflow(workflowOptions),
    destroy: async () => {},
  };
}

Worker.createWorkflowCreator = (bundle, options, logger) => {
  // Without debugMode the workflows run in a thread, which ends with its worker.
  if (!options.debugMode) return createOwn(bundle, options, logger);
  // A context is made for one bundle and one set of activity names.
  const key = [bundle.filename, bundle.code.length, ...options.activities.keys()].join(" ");
  if (!shared.has(key)) shared.set(key, createShared(bundle, options, logger));
  return shared.get(key);
};

// For the sake of debuggers, the SDK also runs the bundle in a context of its own each time that it reads it.
const readBundle = Worker.getOrCreateBundle.bind(Worker);
const bundles = new Map();

Worker.getOrCreateBundle = (options, logger) => {
  const path = options.workflowBundle?.codePath;
  if (!path) return readBundle(options, logger);
  if (!bundles.has(path)) bundles.set(path, readBundle(options, logger));
  return bundles.get(path);
};
