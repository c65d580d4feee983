import { memoize } from "es-toolkit";
import * as z from "zod";
import { splitModelId } from "../../gate/cost/models.ts";
import type { Model } from "../../gate/cost/prices.ts";
import { prompt } from "../prompts.ts";
import type { Exchange, ModelRequest, ToolDefinition } from "./adapter.ts";

export interface Toolbox {
  definitions: ToolDefinition[];
  /** Must be deterministic, because a memoised conversation runs its tools again. */
  run(name: string, input: unknown): Promise<string>;
}

/** All that one conversation starts from. Everything but `instructions` is the prefix that reviewers share. */
export interface Brief<T> {
  /** One reviewer, or all those who share the conversation. */
  names: string[];
  model: Model;
  /** Sends the conversation to the second opinion's endpoint. No model name can do that, so no repository's rules can. */
  isSecondOpinion?: boolean;
  system: string;
  /** Up to two blocks, which the provider may cache. Empty ones are left out. */
  shared: string[];
  instructions: string;
  tools: Toolbox | null;
  /** The tool whose call ends the conversation. With no name, the model's prose is the submission. */
  submit: { name: string | null; schema: z.ZodType<T> };
  /** Sent in reply to the first submission. The conversation then ends with the next one. */
  secondRound?: { instructions: string; merge(first: T, second: T): T };
  /** Says what makes a submission malformed although it fits the schema, or null if nothing does. */
  flawIn?(value: T): string | null;
  /** False for a submission that must not be memoised, because the next run should try again. */
  isWhole?(value: T): boolean;
}

/** Strict schemas allow no bounds, and every field is required. Defaults matter only to our own parsing. */
export function jsonSchemaOf(schema: z.ZodType): ToolDefinition["parameters"] {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      for (const keyword of ["minimum", "maximum", "default"]) delete jsonSchema[keyword];
    },
  });
  return { ...json, type: "object" };
}

/** Every turn of a conversation sends it, and converting a schema is slow. */
const submitParameters = memoize(jsonSchemaOf);

function toolDefinitionsOf({ tools, submit }: Brief<unknown>): ToolDefinition[] {
  const definitions = tools?.definitions ?? [];
  if (!submit.name) return definitions;
  return [...definitions, { name: submit.name, parameters: submitParameters(submit.schema), strict: true }];
}

/** The request for a conversation's next turn. */
export function requestFor(
  brief: Brief<unknown>,
  afterMalformed: boolean,
  exchanges: readonly Exchange[] = [],
): ModelRequest {
  const paragraphs = [`Reviewer: ${brief.names.join(", ")}`, brief.instructions];
  if (afterMalformed) paragraphs.push(prompt("malformed"));
  // Half of a surrogate pair makes a request invalid.
  return {
    model: splitModelId(brief.model.id).name,
    effort: brief.model.effort,
    tools: toolDefinitionsOf(brief),
    system: brief.system.toWellFormed(),
    shared: brief.shared.filter(Boolean).map((block) => block.toWellFormed()),
    instructions: paragraphs.filter(Boolean).join("\n\n").toWellFormed(),
    hasSecondRound: brief.secondRound !== undefined,
    exchanges,
  };
}
