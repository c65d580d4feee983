export const write = (rows) => rows.map(({ sku, count }) => `- { sku: ${sku}, count: ${count} }\n`).join("");
