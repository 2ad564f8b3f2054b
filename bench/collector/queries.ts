import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { get, monthOf, samplesIn, withMonth, withSamples } from "./month.ts";
import { MODELS } from "./random.ts";
import { requestsOf } from "./requests.ts";
import { load, median, report, type Server, type Size, timed, withServer } from "./servers.ts";

const COMPARED = ["tools", "sequences", "overview", "runs?status=failed,degraded"];

/** Questions that take another path than their route's plain one. */
const NARROWED = [
  "tools?model=gpt-4.1",
  "overview?service={service}&model=gpt-4.1",
  "runs?tool={tool}&outcome=error",
  "runs?user=nobody",
  "runs?text=Error",
  "runs?text=nowhere{random}",
  "run-count?status=failed",
  "query?source=modelCalls&by=user&measures=costUsd",
  "query?source=runs&by=path&measures=runs,failed",
];

/** What routes need beyond the parameters that they always do, or in place of those. */
const ASKED_AS: Record<string, string> = {
  "/replay-cases": "replay-cases?schemaId={schemaId}",
  "/compare": `compare?by=model&before=${MODELS[0]}&after=${MODELS[1]}`,
};

/** The steps of signing in, and routes that give out every run, whose time is that of their size. */
const LEFT_OUT = /^\/(?:session\/\w+|backup|export\/(?:runs|sessions))$/;

type Document = {
  paths: Record<string, { get?: { parameters?: { name: string; in: string; required?: boolean }[] } }>;
};

/** Every route that reads, with the parameters that it needs as gaps to fill. */
async function routesOf({ url }: Server): Promise<string[]> {
  const { paths }: Document = JSON.parse(await get(`${url}/api/v1/openapi.json`));
  return Object.entries(paths).flatMap(([path, { get: route }]) => {
    if (!route || LEFT_OUT.test(path)) return [];
    const needed = route.parameters?.filter((one) => one.required && one.in === "query") ?? [];
    const query = needed.map(({ name }) => `${name}={${name}}`).join("&");
    return ASKED_AS[path] ?? path.slice(1).replace(/^(\w+)s\/\{id\}/, "$1s/{$1}") + (query && `?${query}`);
  });
}

/** Times every answer about a month of spans, against the baseline's own or, where it has none, its `/tools`. */
export async function queries(size: Size): Promise<void> {
  for (const shape of size.shapes.filter((shape) => shape !== "content")) {
    await withMonth("baseline", shape, size, (baseline) =>
      withMonth("toolglass", shape, size, async (server) => {
        const samples = await samplesIn(server);
        const ours = (route: string) =>
          timed(size.turns, () =>
            monthOf(server, withSamples(route, { ...samples, random: randomUUID().slice(0, 8) }) ?? ""),
          );
        const rows: Record<string, Record<string, number>> = {};
        for (const route of COMPARED) {
          const theirs = await timed(size.turns, () => get(`${baseline.url}/${route.split("?")[0]}`));
          const toolglass = await ours(route);
          rows[route] = { toolglass, baseline: theirs, "times quicker": theirs / toolglass };
        }
        for (const route of [...NARROWED, ...(await routesOf(server))]) {
          if (rows[route]) continue;
          if (!withSamples(route, { ...samples, random: "" })) {
            console.log(`Not timed, since the store has nothing to ask it about: ${route}`);
            continue;
          }
          const toolglass = await ours(route);
          rows[route] = { toolglass, "in baseline's /tools": toolglass / (rows.tools?.baseline ?? 0) };
        }
        report(`Milliseconds an answer, ${size.spans} spans, ${shape}`, rows);
        console.log(`Peak: ${Math.round(server.peakMegabytes())} MB`);
      }),
    );
  }
}

const READERS = 8;
const PAUSE_MS = 1000;

/** Each reader asks the four compared questions in turn, and then looks at the answers for a moment. */
async function readUntil(server: Server, isDone: () => boolean, times: number[][]): Promise<void> {
  do {
    for (const [index, route] of COMPARED.entries()) times[index]?.push(await timed(1, () => monthOf(server, route)));
    await sleep(PAUSE_MS * 2 * Math.random());
  } while (!isDone());
}

/** Eight readers while spans come as fast as they are taken, against one on a quiet store. It adds to the full store. */
export async function readers(size: Size): Promise<void> {
  const [shape = "varied"] = size.shapes;
  const sending = { seconds: size.seconds };
  const empty = await withServer("toolglass", (server) => load(server, requestsOf({ shape, days: 0.04 }), sending));
  await withMonth("toolglass", shape, size, async (server) => {
    const [quiet, busy] = [COMPARED.map((): number[] => []), COMPARED.map((): number[] => [])];
    await readUntil(server, () => (quiet[0]?.length ?? 0) >= size.turns, quiet);
    let isLoaded = false;
    const loading = load(server, requestsOf({ shape, days: 0.04 }), sending).finally(() => {
      isLoaded = true;
    });
    await Promise.all(Array.from({ length: READERS }, () => readUntil(server, () => isLoaded, busy)));
    const rows = COMPARED.map((route, index) => {
      const [alone, during] = [median(quiet[index] ?? []), median(busy[index] ?? [])];
      return [route, { quiet: alone, busy: during, ratio: during / alone }];
    });
    const { rate } = await loading;
    report(`Milliseconds an answer with ${READERS} readers during ingest, ${shape}`, {
      ...Object.fromEntries(rows),
      "spans a second, against an empty store": { quiet: empty.rate, busy: rate, ratio: rate / empty.rate },
    });
  });
}
