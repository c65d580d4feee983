import type { Routes } from "./http.js";
import type { Invoices } from "./invoices.js";

export const routes = (invoices: Invoices): Routes => ({
  "GET /invoices": ({ accountId }) => ({
    status: 200,
    body: invoices.of(accountId).map(({ id }) => ({ id })),
  }),
});
