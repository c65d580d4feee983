import { landingPage } from "./landing.js";

export function signedIn(_request: Request, cookie: string): Response {
  return new Response(null, { status: 303, headers: { location: landingPage(), "set-cookie": cookie } });
}
