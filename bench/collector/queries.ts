import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { requestsOf, SPANS_A_PASS } from "./requests.ts";
import { load, median, report, withServer } from "./servers.ts";

const DAYS = 30;
const TURNS = 5;
const MERGES_SETTLE_MS = 20_000;

const COMPARED = ["tools", "sequences", "overview", "runs?status=failed,degraded"];
const OTHERS = [
  "hallucinations",
  "schemas",
  "problems",
  "tools?model=gpt-4.1",
  "overview?service=warehouse&model=gpt-4.1",
  "runs?tool=get_order&outcome=error",
  "runs?user=nobody",
  "runs?text=is+locked",
  "runs?text=nowhere+RANDOM",
  "run-count?status=failed",
  "query?source=modelCalls&by=user&measures=costUsd",
  "query?source=runs&by=path&measures=runs,failed",
];

async function timed(url: () => string): Promise<number> {
  const times: number[] = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const began = performance.now();
    const reply = await fetch(url());
    if (!reply.ok) throw new Error(`${url()}: ${await reply.text()}`);
    await reply.arrayBuffer();
    times.push(performance.now() - began);
  }
  return median(times);
}

/** Loads a month of spans into both sides, and times the answers. */
export function queries(spans: number): Promise<void> {
  const month = { shape: "metadata", days: DAYS, passes: Math.ceil(spans / SPANS_A_PASS) } as const;
  return withServer("baseline", async (baseline) => {
    const theirLoad = await load(baseline, requestsOf(month));
    await sleep(MERGES_SETTLE_MS);
    await withServer("toolglass", async (server) => {
      const ourLoad = await load(server, requestsOf(month));
      await sleep(MERGES_SETTLE_MS);
      const ours = (route: string) =>
        timed(
          () =>
            `${server.url}/api/v1/${route.replace("RANDOM", randomUUID())}${route.includes("?") ? "&" : "?"}from=${new Date(Date.now() - DAYS * 86_400_000).toISOString()}`,
        );

      const rows: Record<string, Record<string, number>> = {};
      for (const route of COMPARED) {
        const [toolglass, theirs] = [await ours(route), await timed(() => `${baseline.url}/${route.split("?")[0]}`)];
        rows[route] = { toolglass, baseline: theirs, "times quicker": theirs / toolglass };
      }
      for (const route of OTHERS) rows[route] = { toolglass: await ours(route) };
      const { runs } = await (await fetch(`${server.url}/api/v1/runs?limit=1`)).json();
      rows["runs/{traceId}"] = { toolglass: await ours(`runs/${runs[0].traceId}`) };
      report(`Milliseconds an answer, ${ourLoad.spans} spans`, rows);

      const more = () => requestsOf({ shape: "metadata" });
      const [disk, memory] = [server.diskMegabytes(), server.peakMegabytes()];
      const full = await load(server, more(), { seconds: 10 });
      const empty = await withServer("toolglass", (other) => load(other, more(), { seconds: 10 }));
      report("Loading that month", {
        "spans a second": { toolglass: ourLoad.rate, baseline: theirLoad.rate, ratio: ourLoad.rate / theirLoad.rate },
        "disk MB": { toolglass: disk, baseline: baseline.diskMegabytes() },
        "peak MB": { toolglass: memory, baseline: baseline.peakMegabytes() },
        "into the full store, against an empty one": { toolglass: full.rate, ratio: full.rate / empty.rate },
      });
    });
  });
}
