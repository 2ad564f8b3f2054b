// What an absent or hanging Toolglass costs an app: time at exit, and spans across a restart.
// Run: npm run build -w packages/sdk && npx tsx bench/sdk-outage.ts
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const OUTAGE_MS = 30_000;

let hangs = false;
const server = createServer((request, response) => hangs || request.resume().on("end", () => response.end("{}")));
await once(server.listen(0, "127.0.0.1"), "listening");
const { port } = server.address() as AddressInfo;

async function app(code: string, enabled = true) {
  const env = { TOOLGLASS_URL: `http://127.0.0.1:${port}`, TOOLGLASS_ENABLED: String(enabled) };
  const source = `const sdk = require("@toolglass/sdk"); sdk.init(); const call = sdk.tool("call", () => crypto.randomBytes(500).toString("hex")); ${code}`;
  const start = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, ["-e", source], { cwd: import.meta.dirname, env });
  return { ms: performance.now() - start, stdout };
}

async function exitDelay(state: string) {
  const { ms: without } = await app("call()", false);
  const [unflushed, flushed] = [await app("call()"), await app("call(); sdk.flush()")];
  return { state, "added ms": Math.round(unflushed.ms - without), "with flush()": Math.round(flushed.ms - without) };
}

const delays = [await exitDelay("up")];
hangs = true;
delays.push(await exitDelay("hanging"));
hangs = false;
server.close().closeAllConnections();
delays.push(await exitDelay("down"));
console.table(delays);

const busy = app(`
  const load = setInterval(() => { for (let i = 0; i < 50; i++) call(); }, 100);
  setTimeout(() => clearInterval(load), ${OUTAGE_MS});
  setTimeout(() => console.log(sdk.stats()), ${OUTAGE_MS + 6000});`);
await sleep(OUTAGE_MS);
server.listen(port, "127.0.0.1");
console.log(`500 spans of 1 KB a second, through an outage of ${OUTAGE_MS / 1000} s:`, (await busy).stdout);
server.close().closeAllConnections();
