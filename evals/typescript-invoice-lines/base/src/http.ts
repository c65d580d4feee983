export interface Request {
  /** Set by the server, which answers 401 to anyone who is not signed in. */
  accountId: number;
  params: Record<string, string>;
}

export interface Reply {
  status: number;
  body?: unknown;
}

export type Routes = Record<string, (request: Request) => Reply>;
