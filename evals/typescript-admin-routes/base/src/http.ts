export interface Request {
  path: string;
  user: { role: "member" | "admin" } | null;
}

export interface Reply {
  status: number;
  body?: unknown;
}

export type Handler = (request: Request) => Reply;

export interface Queue {
  pending(): number;
  failed(): string[];
}
