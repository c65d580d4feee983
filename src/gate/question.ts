import * as z from "zod";
import { Decision } from "./report.ts";

/** An answer that had no effect. */
const Ignored = z.object({ choice: z.string(), why: z.string(), at: z.string(), receipt: z.string() });
export type Ignored = z.infer<typeof Ignored>;

/** What a workflow that waits for people has been told. */
export const Answers = z.object({
  /** The receipts of the answers that took effect, so that a sender can learn that it was its own. */
  accepted: z.array(z.string()),
  /** The last few. */
  ignored: z.array(Ignored),
});
export type Answers = z.infer<typeof Answers>;

const Dismissed = Decision.omit({ choice: true }).extend({ finding: z.string(), fingerprints: z.array(z.string()) });
export type Dismissed = z.infer<typeof Dismissed>;

/** The question that a review which did not pass leaves open. Its id is that of the report. */
export const Question = z.object({
  id: z.string(),
  repository: z.string(),
  track: z.string(),
  /** `withdrawn` when the branch was reviewed again. */
  state: z.enum(["open", "answered", "expired", "withdrawn"]),
  decision: Decision.nullable(),
  dismissed: z.array(Dismissed),
  answers: Answers,
});
export type Question = z.infer<typeof Question>;
