const HOME = "/dashboard";

/** Where to send someone who has just signed in. */
export function landingPage(): string {
  return HOME;
}
