import * as z from "zod";
import { Proof } from "./proof-record.ts";

export const Severity = z.enum(["blocking", "strong", "minor", "unordered"]);
export type Severity = z.infer<typeof Severity>;

export const Category = z.enum(["quality", "correctness", "security", "governance", "spec", "tests", "docs"]);
export type Category = z.infer<typeof Category>;

const Place = z.object({
  file: z.string(),
  /** 0 when it concerns no one line. */
  line: z.int(),
  endLine: z.int(),
  /** `base` for deleted code. */
  side: z.enum(["head", "base"]),
  anchored: z.boolean(),
  /** False when it is about a file that the change does not touch, such as a caller or a stale page. */
  inChange: z.boolean(),
  fingerprint: z.string(),
});

const Autofix = z.object({
  old: z.string(),
  new: z.string(),
  /** The lines that `old` stands on. */
  line: z.int(),
  endLine: z.int(),
  /** Why it may not be applied; null when it is valid. */
  problem: z.string().nullable(),
});
export type Autofix = z.infer<typeof Autofix>;

/** What a reviewer gave in the fields that the policy added to its schema. */
const Marks = z.record(z.string(), z.string()).default({});

/** What one reviewer or check says of one place. */
export const Claim = Place.extend({
  reviewer: z.string(),
  severity: Severity,
  label: z.string(),
  category: Category,
  quote: z.string(),
  title: z.string(),
  explanation: z.string(),
  evidence: z.string(),
  suggestion: z.string(),
  clause: z.string(),
  autofix: Autofix.nullable(),
  /** Absent until `--prove` has tried it. */
  proof: Proof.optional(),
  marks: Marks,
});
export type Claim = z.infer<typeof Claim>;

/** A claim as a reviewer delivers it, before the rules have given every one a severity. */
export type RawClaim = Omit<Claim, "severity"> & { severity: Severity | "unrated" };

/** The merged claims about one place. Its own fields are those of the gravest. */
export const Finding = Place.extend({
  id: z.string(),
  severity: Severity,
  label: z.string(),
  category: Category,
  title: z.string(),
  reviewers: z.array(z.string()),
  status: z.enum(["open", "resolved", "superseded"]),
  /** How it was closed; empty while it is open. */
  resolution: z.string(),
  /** Ids of findings from another tier that concern the same code. */
  related: z.array(z.string()),
  claims: z.array(Claim),
  /** In an audit, how it compares with the last one. */
  audit: z.enum(["new", "persisting", "resolved"]).optional(),
  excerpt: z.object({ startLine: z.int(), lines: z.array(z.string()) }).optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Dropped = Claim.extend({ reason: z.string() });
export type Dropped = z.infer<typeof Dropped>;

export const Criterion = z.object({
  item: z.string(),
  status: z.enum(["na", "pass", "partial", "fail"]),
  notes: z.string().default(""),
  marks: Marks,
});
export type Criterion = z.infer<typeof Criterion>;
