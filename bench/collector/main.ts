import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { freshness, ingest, transports } from "./ingest.ts";
import { queries } from "./queries.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { spans: { type: "string", default: "10000000" } },
});
const PARTS: Record<string, () => Promise<void>> = {
  ingest,
  transports,
  freshness,
  queries: () => queries(Number(values.spans)),
};

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`No part "${name}": choose from ${Object.keys(PARTS).join(", ")}`);
  await part();
}
process.exit(0);
