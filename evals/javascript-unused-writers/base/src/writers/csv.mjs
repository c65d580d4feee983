export const write = (rows) => rows.map(({ sku, count }) => `${sku},${count}\n`).join("");
