import type Anthropic from "@anthropic-ai/sdk";

export type Messages = Pick<Anthropic["messages"], "create" | "stream">;

/** Where the model is reached. */
export interface Provider {
  /** Part of every memo key, so that one endpoint's answers never stand in for another's. */
  endpoint: string;
  /** Loads the SDK, which takes a while, on first use. */
  messages(): Promise<Messages>;
}

export function providerFrom(env: NodeJS.ProcessEnv): Provider {
  async function connect(): Promise<Messages> {
    const { Anthropic } = await import("@anthropic-ai/sdk");
    const apiKey = env.ANTHROPIC_API_KEY?.trim() || undefined;
    const logger = new console.Console(process.stderr);
    // Temporal owns the retries.
    return new Anthropic({ apiKey, baseURL: env.ANTHROPIC_BASE_URL, maxRetries: 0, openTelemetry: false, logger })
      .messages;
  }
  let connected: Promise<Messages> | undefined;
  return { endpoint: env.ANTHROPIC_BASE_URL || "https://api.anthropic.com", messages: () => (connected ??= connect()) };
}
