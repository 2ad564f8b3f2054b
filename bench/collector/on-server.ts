import { rmSync } from "node:fs";
import { newFolder, newStore, startToolglass } from "../../test/harness.ts";
import { OTELCOL, startOtelcol } from "../../test/otelcol/start.ts";
import { requestsOf, type Shape } from "./requests.ts";
import { load, report, type Size } from "./servers.ts";

/** Requests go to the collectors in turn, as through a balancer. */
async function rateOfCollectors(count: number, shape: Shape, seconds: number): Promise<number> {
  const store = newStore();
  const collectors = await Promise.all(Array.from({ length: count }, () => startToolglass({ store })));
  let turn = 0;
  const balancer = {
    get url() {
      return (collectors[turn++ % count] as { url: string }).url;
    },
    settled: async () => void (await Promise.all(collectors.map((one) => one.settled()))),
  };
  try {
    await balancer.settled();
    return (await load(balancer, requestsOf({ shape }), { seconds })).rate;
  } finally {
    await Promise.all(collectors.map((one) => one.stop()));
    rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true });
  }
}

/** Like Toolglass, it gathers requests into one insert, and answers once that is done. */
async function rateOfOtelcol(shape: Shape, seconds: number): Promise<number> {
  const folder = newFolder();
  const otelcol = await startOtelcol(folder, "clickhouse", {
    endpoint: process.env.OTELCOL_CLICKHOUSE_URL ?? process.env.TEST_CLICKHOUSE_URL,
    database: `otelcol_${Date.now()}`,
    async_insert: false,
    timeout: "60s",
    sending_queue: { wait_for_result: true, batch: { sizer: "items", min_size: 4096, flush_timeout: "60ms" } },
  });
  try {
    return (await load({ url: otelcol.url, settled: async () => {} }, requestsOf({ shape }), { seconds })).rate;
  } finally {
    await otelcol.kill();
    rmSync(folder, { recursive: true });
  }
}

/** One collector, two, and the OpenTelemetry Collector's ClickHouse exporter, on the server at TEST_CLICKHOUSE_URL. */
export async function server({ shapes, seconds }: Size): Promise<void> {
  if (!process.env.TEST_CLICKHOUSE_URL) return console.log("Not timed on a server: set TEST_CLICKHOUSE_URL");
  const rows: Record<string, Record<string, number>> = {};
  for (const shape of shapes) {
    rows[shape] = {
      "one collector": await rateOfCollectors(1, shape, seconds),
      "two collectors": await rateOfCollectors(2, shape, seconds),
      ...(OTELCOL && { "OpenTelemetry Collector": await rateOfOtelcol(shape, seconds) }),
    };
  }
  report("Spans a second, on a ClickHouse server", rows);
}
