// The TypeScript SDK's client, driven by one JSON line for each call: [method, params].
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [modules, command, ...args] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ListRootsRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const uri = process.env.TEST_MCP_ROOT;
const client = new Client({ name: "test", version: "1" }, { capabilities: uri ? { roots: {} } : {} });
if (uri) client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri }] }));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
for await (const line of createInterface({ input: process.stdin })) {
  const [method, params] = JSON.parse(line);
  const failure = ({ code, message }) => ({ code, message });
  console.log(JSON.stringify(await Promise.resolve(client[method](params)).catch(failure)));
}
await client.close();
