import { fallbackId } from "./fallback.ts";
import { modelId, splitModelId } from "./models.ts";

/** Dollars per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead: number;
  /** Every rate is `factor` times as high for a prompt over `tokens`. */
  longPrompt?: { tokens: number; factor: number };
}

type Prices = Readonly<Record<string, Price>>;

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

const SONNET = { input: 2, output: 10, cacheRead: 0.1 };
const OPUS = { input: 4, output: 20, cacheRead: 0.2 };
const EARLIER_OPUS = { input: 5, output: 25, cacheRead: 0.5 };

/** OpenAI doubles the input rates and raises the output rate by half. Doubling them all errs on the safe side. */
const OPENAI_LONG_PROMPT = { tokens: 272_000, factor: 2 };

const LIST_PRICES: Prices = {
  "claude-sonnet-5-6": SONNET,
  "claude-sonnet-5-5": SONNET,
  "claude-sonnet-5": { input: 2, output: 10, cacheRead: 0.2 },
  "claude-opus-5-6": OPUS,
  "claude-opus-5-5": OPUS,
  "claude-opus-5": EARLIER_OPUS,
  "claude-opus-4-8": EARLIER_OPUS,
  "claude-haiku-5-5": { input: 0.1, output: 0.5, cacheRead: 0.01, longPrompt: { tokens: 100_000, factor: 5 } },
  "claude-fable-5-1": { input: 10, output: 50, cacheRead: 0.25 },
  "gpt-6-astra": { input: 10, output: 50, cacheRead: 1, longPrompt: OPENAI_LONG_PROMPT },
  "gpt-6.1-sol": { input: 2, output: 10, cacheRead: 0.1, longPrompt: OPENAI_LONG_PROMPT },
  "gpt-6.1-terra": { input: 1, output: 5, cacheRead: 0.05, longPrompt: OPENAI_LONG_PROMPT },
  "gpt-6-luna": { input: 0.1, output: 0.5, cacheRead: 0.01, longPrompt: OPENAI_LONG_PROMPT },
};

const highestRate = (rate: "input" | "output" | "cacheRead"): number =>
  Math.max(...Object.values(LIST_PRICES).map((price) => price[rate]));

const HIGHEST_PRICE: Price = {
  input: highestRate("input"),
  output: highestRate("output"),
  cacheRead: highestRate("cacheRead"),
};

/** A cache write costs this many times the input price, at Anthropic and at OpenAI. */
export const CACHE_WRITE_FACTOR = 1.25;

/** A model, with what it costs. */
export interface Model {
  /** With its `provider:` prefix, if it was named with one. */
  id: string;
  price: Price;
  /** False when the price is unknown, and the highest known one is used. */
  priced: boolean;
  /** How hard it is asked to think. Absent for the model's own default. */
  effort?: Effort;
  /** The model that is asked if this one refuses. It is at the same provider. */
  fallback?: Model;
}

interface ModelSettings {
  prices: Prices;
  effort?: Effort;
  fallbackModel?: string | false;
}

/** The config's `prices` may list a model with its provider's prefix or without. */
function pricedModel(id: string, { prices, effort }: ModelSettings): Model {
  const known = new Map(Object.entries({ ...LIST_PRICES, ...prices }));
  const price = known.get(id) ?? known.get(splitModelId(id).name);
  return { id, price: price ?? HIGHEST_PRICE, priced: price !== undefined, effort };
}

/** Looks up a model by its id or alias. */
export function modelNamed(nameOrId: string, settings: ModelSettings): Model {
  const model = pricedModel(modelId(nameOrId), settings);
  const fallback = fallbackId(model.id, settings.fallbackModel);
  return fallback ? { ...model, fallback: pricedModel(fallback, settings) } : model;
}

/** The reviewer's own model if it names one, and otherwise the config's. */
export const modelFor = (config: ModelSettings & { model: string }, reviewer?: { model: string | null }): Model =>
  modelNamed(reviewer?.model ?? config.model, config);

export const unknownPriceNotice = (id: string): string =>
  `The price of ${id} is unknown, so it is counted at the highest known. Set it under prices.`;
