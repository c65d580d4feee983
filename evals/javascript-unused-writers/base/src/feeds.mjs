import { readFile } from "node:fs/promises";

export async function sendFeeds(rows, upload) {
  const feeds = JSON.parse(await readFile(new URL("../config/feeds.json", import.meta.url), "utf8"));
  for (const { partner, layout } of feeds) {
    const { write } = await import(`./writers/${layout}.mjs`);
    await upload(partner, write(rows));
  }
}
