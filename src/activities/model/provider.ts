import { Console } from "node:console";
import type Anthropic from "@anthropic-ai/sdk";
import type { ClientOptions } from "@anthropic-ai/sdk";
import { GateError, messageOf } from "../../gate/errors.ts";

type Messages = Pick<Anthropic["messages"], "create" | "stream">;

/** Where the model is reached. */
export interface Provider {
  /** Part of every memo key, so that one endpoint's answers never stand in for another's. */
  readonly endpoint: string;
  /** Loads the SDK, which takes a while, on first use. */
  messages(): Promise<Messages>;
}

type Settings = Record<string, string | undefined>;
type Shared = Pick<ClientOptions, "maxRetries" | "openTelemetry" | "logger">;

interface Platform {
  endpoint: string;
  /** How to give it credentials, as a sentence. */
  remedy: string;
  connect(shared: Shared): Promise<Messages>;
}

/** Left as they are, these would count as an outage, which `onUnavailable: warn` lets through. */
async function unusable(message: string): Promise<Error> {
  return new (await import("@anthropic-ai/sdk")).CredentialsError(message);
}

const missing = (name: string) => async (error: unknown) => {
  throw await unusable(`${name} could not be loaded (${messageOf(error)}). Install it beside review-gate.`);
};

/** The clouds' SDKs report credentials that they cannot find as a failure to connect. */
const credentialsApart: NonNullable<ClientOptions["middleware"]>[number] = (request, next) =>
  next(request).catch(async (error) => {
    throw /^Failed to .* credentials/.test(messageOf(error)) ? await unusable(messageOf(error.cause ?? error)) : error;
  });

function anthropic(env: Settings): Platform {
  return {
    endpoint: env.ANTHROPIC_BASE_URL ?? "https://api.anthropic.com",
    remedy: "Set ANTHROPIC_API_KEY to a key from https://console.anthropic.com.",
    async connect(shared) {
      const { Anthropic } = await import("@anthropic-ai/sdk");
      return new Anthropic({ ...shared, apiKey: env.ANTHROPIC_API_KEY, baseURL: env.ANTHROPIC_BASE_URL }).messages;
    },
  };
}

function bedrock(env: Settings): Platform {
  const awsRegion = env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? "us-east-1";
  const baseURL = env.ANTHROPIC_BEDROCK_BASE_URL ?? `https://bedrock-runtime.${awsRegion}.amazonaws.com`;
  const profile = env.REVIEW_GATE_BEDROCK_PROFILE ?? "global";
  // The config keeps Anthropic's own ids, whose prices are known. Any other id or ARN goes as it is.
  const named = <R extends { model: string }>(request: R): R =>
    request.model.startsWith("claude-") ? { ...request, model: `${profile}.anthropic.${request.model}` } : request;
  return {
    endpoint: `bedrock ${baseURL}`,
    remedy: "Give the job AWS credentials that may invoke the model, or set AWS_BEARER_TOKEN_BEDROCK.",
    async connect(shared) {
      const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk").catch(
        missing("@anthropic-ai/bedrock-sdk"),
      );
      const apiKey = env.AWS_BEARER_TOKEN_BEDROCK ?? null;
      const { messages } = new AnthropicBedrock({
        ...shared,
        awsRegion,
        baseURL,
        apiKey,
        middleware: [credentialsApart],
      });
      return {
        create: ((request, options) => messages.create(named(request), options)) as Messages["create"],
        stream: (request, options) => messages.stream(named(request), options),
      };
    },
  };
}

function vertex(env: Settings): Platform {
  const { CLOUD_ML_REGION: region = "global", ANTHROPIC_VERTEX_PROJECT_ID: projectId } = env;
  const { ANTHROPIC_VERTEX_BASE_URL: baseURL, CLOUDSDK_AUTH_ACCESS_TOKEN: token } = env;
  if (!projectId) throw new GateError("Vertex needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID to its id.");
  return {
    endpoint: `vertex ${baseURL ?? "googleapis.com"} ${region} ${projectId}`,
    remedy: "Give the job Google's application default credentials, or set CLOUDSDK_AUTH_ACCESS_TOKEN.",
    async connect(shared) {
      const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk").catch(missing("@anthropic-ai/vertex-sdk"));
      // The SDK ignores its own accessToken option, and asks nothing else of a client than this.
      const bearer = { getRequestHeaders: async () => new Headers({ authorization: `Bearer ${token}` }) };
      const auth = token ? { authClient: bearer as never } : {};
      return new AnthropicVertex({ ...shared, ...auth, region, projectId, baseURL, middleware: [credentialsApart] })
        .messages;
    },
  };
}

const PLATFORMS = new Map(Object.entries({ anthropic, bedrock, vertex }));

function platformOf(env: NodeJS.ProcessEnv): Platform {
  // CI sets a secret that does not exist to the empty string.
  const settings = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, value?.trim() || undefined]));
  const platform = PLATFORMS.get(settings.REVIEW_GATE_PROVIDER?.toLowerCase() ?? "anthropic");
  if (platform) return platform(settings);
  throw new GateError(
    `REVIEW_GATE_PROVIDER must be one of ${[...PLATFORMS.keys()].join(", ")}. Correct it, or unset it.`,
  );
}

export const credentialsRemedy = (env: NodeJS.ProcessEnv): string => platformOf(env).remedy;

/** A bad setting is an error only for a command that needs the model. */
export function providerFrom(env: NodeJS.ProcessEnv): Provider {
  // Temporal owns the retries.
  const connect = async () =>
    platformOf(env).connect({ maxRetries: 0, openTelemetry: false, logger: new Console(process.stderr) });
  let connected: Promise<Messages> | undefined;
  return {
    get endpoint() {
      return platformOf(env).endpoint;
    },
    messages: () => (connected ??= connect()),
  };
}
