summary: Adds a route for an invoice's lines.
labelledBy: model
tags: [typescript, security]
defects:
  - category: security
    why: The account in the path is checked, but not that the invoice is that account's, so anyone signed in can read any invoice.
    file: src/routes.ts
    quote: const invoice = invoices.get(Number(params.id));
