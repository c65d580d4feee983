import { type Needs, needsOfFiles } from "../../gate/areas/needs.ts";
import type { AuditPlan, Earlier } from "../../gate/audit/shards.ts";
import { sum, unique } from "../../gate/collections.ts";
import { modelFor } from "../../gate/cost/prices.ts";
import { GateError } from "../../gate/errors.ts";
import { LIMITS } from "../../gate/limits.ts";
import { payloadBytes } from "../../gate/payload.ts";
import { byTier, rosterEntry } from "../../gate/review/roster.ts";
import { shardsOf } from "../../gate/review/shards.ts";
import { isNamedAsBinary } from "../../gate/review/surface.ts";
import type { Job } from "../../gate/review/survey.ts";
import { count, grouped } from "../../gate/text.ts";
import type { ClassifiedEntry } from "../change/exclusion.ts";
import { contextFor } from "../change/shard-text.ts";
import type { View } from "../change/view.ts";
import { digest } from "../digest.ts";
import { blobSizes, SUBMODULE } from "../git/store.ts";
import { candidatesOf, checkNames } from "../review/candidates.ts";
import { type Selection, selectGuides, sizeNotices } from "../rules/guides/select.ts";
import { locateFindings } from "./locate-findings.ts";

const USUAL_REVIEWERS = ["security-reviewer", "edge-case-reviewer"];

/** Leaves room for the signs and line numbers that a prompt adds. */
const PROMPT_GROWTH = 1.2;
const SHARD_BYTES = LIMITS.auditShardBytes / PROMPT_GROWTH;
const HEADER_BYTES = 40;

/** The list of shards may take this much of a Temporal payload. The rest is for the findings. */
const LISTING_BYTES = 700 * 1024;

/** Why no reviewer is shown a file, as far as can be told without opening it. */
export function exclusionOf({ path, after, excluded }: ClassifiedEntry): string | null {
  if (excluded !== null) return excluded;
  if (after?.mode === SUBMODULE) return "a submodule pointer";
  return isNamedAsBinary(path) ? "binary" : null;
}

/** Those of the paths that are in the audit, but that no reviewer can read. */
async function unreadAmong(view: View, files: readonly ClassifiedEntry[], paths: readonly string[]): Promise<string[]> {
  const texts = await view.read(view.snapshot.headTree, paths);
  const isUnread = (file: ClassifiedEntry) =>
    exclusionOf(file) !== null || "unreadable" in (texts.get(file.path) ?? {});
  return files.filter((file) => texts.has(file.path) && isUnread(file)).map(({ path }) => path);
}

function rosterFor(view: View, only: readonly string[]) {
  const candidates = candidatesOf(view, []);
  const named = only.length > 0 ? only : view.rules.config.audit.reviewers;
  checkNames(named ?? [], candidates);
  const roster = candidates
    .filter(({ name, tier, builtIn, setting }) => {
      if (named) return named.includes(name);
      if (setting === "off") return false;
      const isOwnFirstTier = !builtIn && tier === 1;
      return USUAL_REVIEWERS.includes(name) || isOwnFirstTier;
    })
    .map((candidate) => rosterEntry({ ...candidate, setting: "on" }));
  if (roster.length === 0) {
    throw new GateError("No reviewer is configured for audits. Name some under audit.reviewers, or with --reviewer.");
  }
  return roster.sort(byTier);
}

/** A hash of all that the reviewers are told besides the files and guides. */
function instructionsHash({ rules }: View, roster: AuditPlan["roster"], job: Job): string {
  const defaultModel = modelFor(rules.config);
  const reviewers = roster.map(({ name, model = defaultModel }) => {
    const instructions = rules.reviewers.find((reviewer) => reviewer.name === name)?.instructions;
    return [name, model.id, model.effort, instructions];
  });
  return digest([rules.system, reviewers, rules.config.labels, rules.config.depth, job.focus]);
}

/** What the areas need of some files beyond the usual. An audit by `--reviewer` gets no other reviewers. */
function extraNeeds(
  view: View,
  files: readonly ClassifiedEntry[],
  usual: AuditPlan["roster"],
  only: readonly string[],
) {
  const included = files.filter((file) => !exclusionOf(file));
  const needs = needsOfFiles(included);
  if (!needs) return undefined;
  const missing = needs.reviewers.filter((name) => !usual.some((each) => each.name === name));
  const reviewers = only.length > 0 ? [] : missing;
  const hasUsualDepth = included.every((file) => file.needs?.depth === view.rules.config.depth);
  const isUsual = hasUsualDepth && reviewers.length === 0;
  return isUsual ? undefined : { depth: needs.depth, reviewers };
}

function areaRoster(view: View, names: readonly string[]): AuditPlan["roster"] {
  return candidatesOf(view, [])
    .filter(({ name }) => names.includes(name))
    .map((candidate) => ({ ...rosterEntry({ ...candidate, setting: "on" }), areasOnly: true }));
}

function areaHash(view: View, job: Job, files: readonly ClassifiedEntry[], { reviewers }: Needs): string {
  const depths = files.map(({ needs }) => needs?.depth);
  return digest([depths, instructionsHash(view, areaRoster(view, reviewers), job)]);
}

/** A shard's key changes when its files, its guides or the instructions do, so an unchanged shard is not read again. */
async function cutIntoShards(
  view: View,
  files: readonly ClassifiedEntry[],
  job: Job,
  usual: AuditPlan["roster"],
  only: readonly string[],
): Promise<AuditPlan["shards"]> {
  const instructions = instructionsHash(view, usual, job);
  const included = files.filter((file) => !exclusionOf(file));
  const sizes = await blobSizes(view.store, unique(included.flatMap(({ after }) => after?.oid ?? [])));
  const pieces = files.map((file, index) => {
    const size = exclusionOf(file) ? 0 : (sizes.get(file.after?.oid ?? "") ?? 0);
    return { path: file.path, bytes: HEADER_BYTES + file.path.length + size, file, index };
  });
  return shardsOf(pieces, SHARD_BYTES).map((shard) => {
    const paths = shard.map(({ path }) => path);
    const context = contextFor(paths, view.rules);
    const contents = shard.map(({ file }) => [file.after, file.excluded]);
    const diffBytes = Math.ceil(PROMPT_GROWTH * sum(shard.map(({ bytes }) => bytes)));
    const start = shard[0]?.index ?? 0;
    const ownFiles = shard.map(({ file }) => file);
    const needs = extraNeeds(view, ownFiles, usual, only);
    const ofAreas = needs ? [areaHash(view, job, ownFiles, needs)] : [];
    return {
      key: digest([instructions, context, contents, ...ofAreas], 16),
      needs,
      first: paths[0] ?? "",
      files: shard.filter(({ file }) => !exclusionOf(file)).length,
      slice: [start, start + shard.length],
      bytes: Math.min(LIMITS.auditShardBytes, diffBytes) + Buffer.byteLength(context),
    };
  });
}

/** The guides that each of the shards gets. */
export function guidesOfShards(
  { rules }: View,
  files: readonly ClassifiedEntry[],
  shards: AuditPlan["shards"],
): Selection[] {
  return shards.map(({ slice }) => {
    const included = files.slice(...slice).filter((file) => !exclusionOf(file));
    return selectGuides(
      rules.guides,
      included.map(({ path }) => path),
    );
  });
}

/** Cuts the tree into shards. It opens files only to follow earlier findings, so the size of the tree hardly matters. */
export async function planAudit(view: View, job: Job, only: readonly string[], earlier: Earlier): Promise<AuditPlan> {
  const { config, notices } = view.rules;
  const usual = rosterFor(view, only);
  const files = await view.classified();
  if (files.length === 0) throw new GateError("Nothing to audit: there are no files under the paths given.");

  const shards = await cutIntoShards(view, files, job, usual, only);
  if (shards.length > LIMITS.auditShards || payloadBytes(shards) > LISTING_BYTES) {
    throw new GateError(
      `The tree makes ${count(shards.length, "shard")}, and the limit is ${grouped(LIMITS.auditShards)}, or fewer where paths are long. Audit it in parts, by naming paths.`,
    );
  }
  const areaReviewers = shards.flatMap(({ needs }) => needs?.reviewers ?? []);
  const locations = await locateFindings(view, earlier);
  const withFindings = unique(earlier.findings.map(({ id, file }) => locations[id]?.file ?? file));
  return {
    shards,
    unread: await unreadAmong(view, files, withFindings),
    locations: locations,
    roster: [...usual, ...areaRoster(view, areaReviewers)].sort(byTier),
    failOn: config.failOn,
    dismiss: config.dismiss,
    depth: config.depth,
    budgetUsd: job.overrides.budgetUsd ?? config.audit.budgetUsd,
    model: modelFor(config),
    notices: [...notices, ...sizeNotices(guidesOfShards(view, files, shards))],
  };
}
