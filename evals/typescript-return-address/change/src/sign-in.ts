import { landingPage } from "./landing.js";

export function signedIn(request: Request, cookie: string): Response {
  const location = landingPage(new URL(request.url).searchParams.get("next"));
  return new Response(null, { status: 303, headers: { location, "set-cookie": cookie } });
}
