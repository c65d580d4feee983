// Temporal's SDK gives each worker a V8 context of its own, as the sandbox for its workflows. One takes a while to make,
// and on the main thread it outlives its worker and slows every later promise. So here the workers share one. Inside it,
// the SDK still gives each workflow its own modules and globals.
import type { WorkflowCreator } from "@temporalio/worker/lib/workflow/interface";
import { ReusableVMWorkflowCreator } from "@temporalio/worker/lib/workflow/reusable-vm";
import { TolerantWorker } from "./access/tolerant-worker.ts";

type CreatorArguments = Parameters<(typeof TolerantWorker)["createWorkflowCreator"]>;
type BundleArguments = Parameters<(typeof TolerantWorker)["getOrCreateBundle"]>;

/** To enforce a limit, Node would start a thread for each call into the sandbox. The SDK's own would be 49 days. */
const NO_TIME_LIMIT = undefined as never;

/** A workflow may call a local activity only by one of these names. They are those of every worker so far. */
const activityNames = new Set<string>();

let bundle: ReturnType<(typeof TolerantWorker)["getOrCreateBundle"]> | undefined;
let sandbox: Promise<WorkflowCreator> | undefined;

/** A worker that runs its workflows on the main thread. All such workers must have the same bundle, or none. */
export class MainThreadWorker extends TolerantWorker {
  protected static override async getOrCreateBundle(...[options, logger]: BundleArguments) {
    if (!options.workflowBundle) return undefined;
    bundle ??= TolerantWorker.getOrCreateBundle(options, logger);
    return bundle;
  }

  protected static override async createWorkflowCreator(
    ...[code, options]: CreatorArguments
  ): Promise<WorkflowCreator> {
    for (const name of options.activities.keys()) activityNames.add(name);
    sandbox ??= ReusableVMWorkflowCreator.create(code, NO_TIME_LIMIT, activityNames);
    const shared = await sandbox;
    return {
      createWorkflow: (workflowOptions) => shared.createWorkflow(workflowOptions),
      async destroy() {},
    };
  }
}
