import * as z from "zod";
import { Category, type Claim } from "./finding.ts";

const text = z.string().trim().min(1, "expected some text");

const Quoted = z.strictObject({ file: text, quote: text });
export type Quoted = z.infer<typeof Quoted>;

/** A case's labels file. `defects` has no default, so that no slip can make a case clean. */
export const Labels = z.strictObject({
  summary: text,
  labelledBy: text,
  tags: z.array(text).default([]),
  deleted: z.array(text).default([]),
  defects: z.array(
    Quoted.extend({ category: Category, why: text, also: z.array(Quoted).default([]) }),
    "expected a list, which is [] for a clean change",
  ),
  acceptable: z
    .array(z.strictObject({ file: text, quote: text.optional(), category: Category.optional(), why: text }))
    .default([]),
});
export type Labels = z.infer<typeof Labels>;

export type Place = Pick<Claim, "file" | "side" | "line" | "endLine">;

export interface Defect {
  category: Category;
  why: string;
  /** Each place at which it may fairly be reported. */
  places: [Place, ...Place[]];
}

/** Something that a reviewer may fairly report, and need not. With no lines, it is anywhere in the file. */
interface Acceptable {
  category: Category | null;
  place: Place | Pick<Place, "file">;
}

/** A case's labels, with their quotes found. */
export interface Labelled extends Pick<Labels, "summary" | "labelledBy" | "tags"> {
  name: string;
  defects: Defect[];
  acceptable: Acceptable[];
}
