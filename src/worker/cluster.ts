import { join } from "node:path";
import { GateError } from "../gate/errors.ts";
import { configuredCluster, type Tls } from "./server/configured.ts";
import { holdServer } from "./server/hold.ts";
import { forward, LOOPBACK, type Ports } from "./server/ports.ts";

export interface Cluster {
  /** Spread into Connection.connect and NativeConnection.connect. */
  connection: { address: string; tls?: Tls; apiKey?: string; metadata?: Record<string, string> };
  namespace: string;
  embedded: boolean;
  /** The web UI's root, when one is known. It has no trailing slash. */
  uiUrl: string | undefined;
  /** Resolves only if the embedded server died and cannot be brought back. Clients would retry for ever. */
  lost: Promise<GateError>;
  /** Gives up this command's hold on the embedded server. Never waits for it to stop. */
  release(): void;
}

interface ClusterOptions {
  home: string;
  env: NodeJS.ProcessEnv;
  say: (line: string) => void;
  /** The embedded server and its UI also answer on these, until release. */
  ports?: Ports;
}

/** Loads nothing of Temporal's SDK: call it first, and the server boots while the SDK loads. */
export async function openCluster({ home, env, say, ports }: ClusterOptions): Promise<Cluster> {
  const configured = configuredCluster(env);
  if (configured) return { ...configured, embedded: false, lost: new Promise(() => {}), release() {} };
  if (process.platform === "win32")
    throw new GateError("The embedded Temporal server needs Linux or macOS. Use WSL, or set TEMPORAL_ADDRESS.");

  const hold = await holdServer({ folder: join(home, "server"), env, say, servedUi: ports?.ui });
  const stops = [hold.release];
  const release = () => {
    for (const stop of stops.splice(0)) stop();
  };
  try {
    if (ports) for (const role of ["grpc", "ui"] as const) stops.push(await forward(ports[role], hold.ports[role]));
  } catch (error) {
    release();
    throw error;
  }
  return {
    connection: { address: `${LOOPBACK}:${(ports ?? hold.ports).grpc}` },
    namespace: "default",
    embedded: true,
    uiUrl: `http://${LOOPBACK}:${ports?.ui ?? hold.servedUi ?? hold.ports.ui}`,
    lost: hold.lost,
    release,
  };
}
