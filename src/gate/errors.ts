/** A fault that the user can put right. Its message names the cause and the remedy, and is shown without a stack. */
export class GateError extends Error {
  override name = "GateError";
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
