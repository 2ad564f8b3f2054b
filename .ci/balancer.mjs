// node .ci/balancer.mjs PORT COLLECTOR_PORT...
// Takes the collectors in turn, so that a run which comes in several requests is split between them.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const [port, ...collectors] = process.argv.slice(2).map(Number);
let turn = 0;

async function health() {
  const all = await Promise.all(
    collectors.map(async (each) => (await fetch(`http://127.0.0.1:${each}/healthz`)).json()),
  );
  return Response.json({ status: "ok", pending: all.reduce((sum, { pending }) => sum + pending, 0) });
}

async function forward(request) {
  if (request.url === "/healthz") return health();
  const { method, url, headers } = request;
  const passed = Object.entries(headers).filter(([name]) => /^content-(type|encoding)$/.test(name));
  const body = method === "POST" ? await buffer(request) : undefined;
  return fetch(`http://127.0.0.1:${collectors[turn++ % collectors.length]}${url}`, { method, headers: passed, body });
}

createServer(async (request, response) => {
  const reply = await forward(request).catch(() => new Response("No collector answers", { status: 502 }));
  response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "text/plain" });
  response.end(Buffer.from(await reply.arrayBuffer()));
}).listen(port, "127.0.0.1");
