export const write = (rows) => rows.map(({ sku, count }) => `${sku.padEnd(12)}${String(count).padStart(8)}\n`).join("");
