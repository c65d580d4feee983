import { memoize } from "es-toolkit";
import * as z from "zod";
import type { Briefing, Fields } from "../../gate/policies/policy.ts";
import { ReviewSubmission } from "../../gate/review/submission.ts";

const lowerCase = (value: unknown): unknown => (typeof value === "string" ? value.toLowerCase() : value);

/** A field is free text unless the policy lists its values. The first value is the neutral one. */
function fieldSchema(values: Fields[string]): z.ZodType {
  if (!values) return z.string().default("");
  return z.preprocess(lowerCase, z.enum(values).default(values[0]));
}

const shapeOf = (fields: Fields = {}) =>
  Object.fromEntries(Object.entries(fields).map(([name, values]) => [name, fieldSchema(values)]));

function extendedSchema({ findingFields, criterionFields }: Briefing): z.ZodType<ReviewSubmission> {
  const { findings, criteria } = ReviewSubmission.shape;
  const extended = ReviewSubmission.extend({
    findings: z.array(findings.element.extend(shapeOf(findingFields))),
    criteria: z.array(criteria.unwrap().element.extend(shapeOf(criterionFields))).default([]),
  });
  return extended as z.ZodType as z.ZodType<ReviewSubmission>;
}

/** The schema of `submit_review`, with the policy's own fields. */
export const submissionSchema = memoize(extendedSchema, {
  getCacheKey: ({ findingFields, criterionFields }) => JSON.stringify([findingFields, criterionFields]),
});
