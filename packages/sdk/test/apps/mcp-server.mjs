import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { init, observeMcp } from "@toolglass/sdk";
import { tools } from "./shop.mjs";

init({ service: "shop-server" });

const server = new McpServer({ name: "shop", version: "1" });
for (const [name, { schema, run }] of Object.entries(tools)) {
  server.registerTool(name, { inputSchema: schema }, async (given) => ({
    content: [{ type: "text", text: JSON.stringify(await run(given)) }],
  }));
}
await server.connect(observeMcp(new StdioServerTransport()));
