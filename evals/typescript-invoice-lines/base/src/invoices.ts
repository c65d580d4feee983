export interface Invoice {
  id: number;
  accountId: number;
  lines: { item: string; cents: number }[];
}

export class Invoices {
  constructor(private readonly all: Invoice[]) {}

  of(accountId: number): Invoice[] {
    return this.all.filter((invoice) => invoice.accountId === accountId);
  }

  get(id: number): Invoice | undefined {
    return this.all.find((invoice) => invoice.id === id);
  }
}
