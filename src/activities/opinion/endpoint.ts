import { GateError } from "../../gate/errors.ts";

/** Where the second opinion is reached. It has no default, so code goes only where the user has sent it. */
export interface Endpoint {
  url: string;
  key: string;
  model: string;
}

const VARIABLES = ["REVIEW_GATE_OPINION_URL", "REVIEW_GATE_OPINION_KEY", "REVIEW_GATE_OPINION_MODEL"];

/** Gateways put their own prefixes and suffixes around a model's name. */
export const isClaude = (model: string): boolean => /claude|anthropic|(^|\/)(opus|sonnet|haiku|fable)\b/i.test(model);

export function endpointFrom(env: NodeJS.ProcessEnv): Endpoint {
  const values = VARIABLES.map((name) => env[name]?.trim() ?? "");
  const [url = "", key = "", model = ""] = values;
  const unset = VARIABLES.filter((_, i) => !values[i]);
  if (unset.length > 0)
    throw new GateError(
      `--second-opinion needs an OpenAI-compatible endpoint, its key and a model. Set ${unset.join(", ")}.`,
    );
  const address = URL.canParse(url) ? new URL(url) : null;
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password)
    throw new GateError(
      `${VARIABLES[0]} is not an http or https URL without credentials. Give one, usually ending in /v1.`,
    );
  if (/[^!-~]/.test(key)) throw new GateError(`${VARIABLES[1]} holds a character that no key has. Set it again.`);
  if (isClaude(model) || /(^|\.)anthropic\.com$/.test(address.hostname))
    throw new GateError(
      `A second opinion must come from another family than Claude. Change ${VARIABLES[2]}, or its endpoint.`,
    );
  return { url, key, model };
}
