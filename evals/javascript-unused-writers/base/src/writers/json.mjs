export const write = (rows) => JSON.stringify(rows);
