// Manifests and lockfiles are read for what they hold: a field of the wrong shape counts as absent.

export const tableOf = (value: unknown): Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};

export const at = (value: unknown, ...keys: string[]): unknown => keys.reduce((each, key) => tableOf(each)[key], value);

export const entriesOf = (value: unknown): [string, unknown][] => Object.entries(tableOf(value));

export const valuesOf = (value: unknown): unknown[] => Object.values(tableOf(value));

/** A list's items, or a lone value as a list of one. */
export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());

export const stringsOf = (value: unknown): string[] => listOf(value).filter((each) => typeof each === "string");

export const urlOf = (text: string): URL | null => (URL.canParse(text) ? new URL(text) : null);
