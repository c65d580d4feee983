/** A fault that the user can put right. Its message names the cause and the remedy, and is shown without a stack. */
export class GateError extends Error {
  override name = "GateError";
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The message of an error's root cause, without the wrappers that libraries put round it. */
export const deepestMessage = (error: unknown): string =>
  error instanceof Error && error.cause instanceof Error ? deepestMessage(error.cause) : messageOf(error);
