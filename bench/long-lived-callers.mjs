// The callers that stay running between reviews: an agent's MCP server, and a program that uses the typed client.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createClient } from "../dist/index.js";
import { CLI, code } from "../test/support/project.mjs";
import { inProject, row, serve, typicalMs } from "./harness.mjs";

/** Each review is of 250 lines that no earlier one has read. `review` gives its outcome. */
async function typicalSeconds(project, name, review) {
  let version = 0;
  const ms = await typicalMs(async () => {
    project.write({ "src/app.ts": code(`${name}${version++}_`, 250) });
    const startedAt = performance.now();
    const outcome = await review();
    if (outcome !== "passed") throw new Error(`The review's outcome is ${outcome}.`);
    return { ms: performance.now() - startedAt };
  });
  return ms / 1000;
}

async function throughMcp(project) {
  const { dir: cwd, env } = project;
  const agent = new Client({ name: "bench", version: "1" });
  await agent.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd, env }));
  try {
    return await typicalSeconds(project, "mcp", async () => {
      const { structuredContent } = await agent.callTool({ name: "review", arguments: {} });
      return structuredContent?.outcome;
    });
  } finally {
    await agent.close();
  }
}

function throughTypedClient(project) {
  const client = createClient({ cwd: project.dir, env: project.env });
  return typicalSeconds(project, "typed", async () => (await client.startReview().report).outcome);
}

export const longLivedCallers = () =>
  inProject({}, async (project) => {
    await serve(project);
    row("A review through the MCP server, with serve running", await throughMcp(project), "s", 1);
    row("A review through the typed client, with serve running", await throughTypedClient(project), "s", 1);
  });
