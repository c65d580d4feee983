/** The accounts and teams in the `approvers` setting, which may be written with an `@` in front. */
export const approverNames = (approvers: readonly string[]): string[] =>
  approvers.map((name) => name.replace(/^@/, ""));

/** Whether the setting names this very account, and not just a team that it is in. */
export const isNamedApprover = (approvers: readonly string[], account: string): boolean =>
  approverNames(approvers).some((name) => name.toLowerCase() === account.toLowerCase());
