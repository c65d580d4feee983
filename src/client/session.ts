import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withoutPersonalRules } from "../activities/change/shared-rules.ts";
import { viewsIn } from "../activities/change/view.ts";
import { openRepository, type Repository } from "../activities/git/repository.ts";
import { providerFrom } from "../activities/model/provider.ts";
import { withProviderRules } from "../activities/model/provider-rules.ts";
import type { StepDependencies } from "../activities/review/steps.ts";
import { openHome } from "../activities/state/home.ts";
import { surveysOf } from "../activities/survey.ts";
import type { Checkout } from "../activities/workspace.ts";
import { GateError } from "../gate/errors.ts";
import { openCluster } from "../worker/cluster.ts";
import type { Runs } from "../worker/runs.ts";
import { callerDependencies } from "../worker/steps.ts";
import type { RunsAs, Temporal } from "../worker/temporal.ts";
import { delayOptimisation } from "./optimisation.ts";
import { openProgress, type ProgressView, terminalOf } from "./terminal/progress.ts";

/** What one command, or one call of the typed client, has to hand. Temporal is opened when it is first needed. */
export interface Session extends Checkout {
  /** Where a command prints its result. */
  stdout: NodeJS.WriteStream;
  /** Where progress goes, and whatever else is not the result. */
  stderr: NodeJS.WriteStream;
  progress: ProgressView;
  steps: StepDependencies;
  /** Aborted when the session is closed. */
  signal: AbortSignal;
  /** `servedUi` is a further port for the embedded server's web UI. */
  temporal(servedUi?: number): Promise<Temporal>;
  runs(): Promise<Runs>;
  /** Told the id of each workflow that the session starts, or sends an iteration to. */
  onWorkflow(id: string): void;
  /** Told the id of each question that the session starts to wait on. It gives more lines on how to answer. */
  whileWaiting(id: string): Promise<string[]>;
  /** Takes live progress off the screen, so that a result can be printed. */
  endProgress(): void;
  /** Has `close` run this too. A failure of it is ignored. */
  onClose(cleanUp: () => Promise<void>): void;
  /** A review on a fleet goes on without its caller, unless that has cancelled it. */
  close(how?: { isCancelled: boolean }): Promise<void>;
}

export interface SessionOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdout?: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
  /** The default is `command`. */
  runsAs?: RunsAs;
  /** Rule files that git ignores do not apply. */
  skipsPersonalRules?: boolean;
  onWorkflow?(id: string): void;
}

/** Loading the SDK blocks the thread, so the server gets this long to be started first. */
const BOOT_MS = 10;

async function loadTemporal(runsAs: RunsAs) {
  await sleep(BOOT_MS);
  if (runsAs !== "library") delayOptimisation();
  return Promise.all([import("../worker/temporal.ts"), import("../worker/runs.ts")]);
}

function openCheckout(options: SessionOptions): Checkout {
  const { env, skipsPersonalRules } = options;
  const cwd = resolve(options.cwd);
  const home = openHome(env);
  const allViews = withProviderRules(viewsIn(home), env);
  const views = skipsPersonalRules ? withoutPersonalRules(allViews) : allViews;
  let repository: Promise<Repository> | undefined;
  return {
    cwd,
    env,
    home,
    views,
    surveys: surveysOf(views, env),
    provider: providerFrom(env),
    repository() {
      repository ??= openRepository(cwd, env);
      return repository;
    },
  };
}

export function openSession(options: SessionOptions): Session {
  const { env, stdout = process.stdout, stderr, runsAs = "command", onWorkflow = () => {} } = options;
  const checkout = openCheckout(options);
  const { home } = checkout;
  const closing = new AbortController();
  let connection: Promise<{ temporal: Temporal; runs: Runs }> | undefined;

  async function open(servedUi: number | undefined) {
    closing.signal.throwIfAborted();
    // The server boots while the SDK loads.
    const [cluster, [{ connectTemporal }, { openRuns }]] = await Promise.all([
      openCluster({ home, env, servedUi, say: (line) => session.progress.say(line) }),
      loadTemporal(runsAs),
    ]);
    // `session.progress` is replaced whenever a result is printed.
    const listener: Pick<ProgressView, "update" | "spend"> = {
      update: (progress) => session.progress.update(progress),
      spend: (reviewer, usd) => session.progress.spend(reviewer, usd),
    };
    const temporal = await connectTemporal(cluster, { home, env, onProgress: listener.update, runsAs });
    return { temporal, runs: await openRuns(temporal, session.steps, listener) };
  }

  function connect(servedUi?: number) {
    connection ??= open(servedUi);
    return connection;
  }

  const cleanUps: (() => Promise<void>)[] = [];

  async function disconnect(isCancelled: boolean): Promise<void> {
    await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp()));
    const connected = await connection?.catch(() => undefined);
    await connected?.runs.stop(isCancelled);
    await connected?.temporal.close(closing.signal.reason);
  }

  let closed: Promise<void> | undefined;
  const session: Session = {
    ...checkout,
    stdout,
    stderr,
    progress: openProgress(stderr, terminalOf(stderr, env)),
    steps: callerDependencies(checkout, () => session.temporal()),
    signal: closing.signal,
    temporal: async (servedUi) => (await connect(servedUi)).temporal,
    runs: async () => (await connect()).runs,
    onWorkflow,
    whileWaiting: async () => [],
    endProgress() {
      session.progress.close();
      session.progress = openProgress(stderr, terminalOf(stderr, env));
    },
    onClose(cleanUp) {
      cleanUps.push(cleanUp);
    },
    close({ isCancelled } = { isCancelled: true }) {
      closing.abort(new GateError("The gate was stopped before it had a report."));
      session.progress.close();
      closed ??= disconnect(isCancelled);
      return closed;
    },
  };
  return session;
}
