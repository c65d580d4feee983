import type { Routes } from "./http.js";
import type { Invoices } from "./invoices.js";

export const routes = (invoices: Invoices): Routes => ({
  "GET /invoices": ({ accountId }) => ({
    status: 200,
    body: invoices.of(accountId).map(({ id }) => ({ id })),
  }),

  "GET /accounts/:account/invoices/:id/lines": ({ accountId, params }) => {
    if (Number(params.account) !== accountId) return { status: 403 };
    const invoice = invoices.get(Number(params.id));
    if (!invoice) return { status: 404 };
    return { status: 200, body: invoice.lines };
  },
});
