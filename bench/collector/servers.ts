import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { statusRoute } from "@toolglass/core/api/admin";
import { freePort, newStore, ROOT } from "../../test/harness.ts";
import type { Batch, Shape } from "./requests.ts";

const COMMANDS = {
  toolglass: [join(ROOT, "bin/toolglass.cjs"), "serve"],
  baseline: ["--import", "tsx", join(import.meta.dirname, "baseline.ts")],
};
export type Side = keyof typeof COMMANDS;

export interface Server {
  url: string;
  grpcPort: number;
  startMs: number;
  settled(): Promise<void>;
  peakMegabytes(): number;
  diskMegabytes(): number;
}

/** A run that is set aside costs less than one that is analysed, and every run here is sound. */
async function checkAllAnalysed(url: string): Promise<void> {
  const { setAside } = statusRoute.output.parse(await (await fetch(`${url}/api/v1/status`)).json());
  if (setAside.count > 0) throw new Error(`${setAside.count} runs were set aside`);
}

/** Runs `use` against a server with default settings. Its store is new, unless a `folder` is given, which is kept. */
export async function withServer<T>(side: Side, use: (server: Server) => Promise<T>, folder?: string): Promise<T> {
  const [port, grpcPort, store] = [
    await freePort(),
    await freePort(),
    folder ? { TOOLGLASS_DATA_DIR: folder } : newStore(),
  ];
  const env = { PATH: process.env.PATH, ...store, TOOLGLASS_PORT: `${port}`, TOOLGLASS_GRPC_PORT: `${grpcPort}` };
  const began = performance.now();
  const child = spawn(process.execPath, COMMANDS[side], { env, cwd: ROOT, stdio: ["ignore", "ignore", "inherit"] });
  const url = `http://127.0.0.1:${port}`;
  const isSettled = () =>
    fetch(`${url}/healthz`).then(
      async (reply) => (await reply.json()).pending === 0,
      () => false,
    );
  const settled = async () => {
    while (child.exitCode === null && !(await isSettled())) await sleep(20);
  };
  const megabytes = (command: string, ...args: string[]) =>
    Number.parseInt(execFileSync(command, args, { encoding: "utf8" }), 10) / 1024;
  let peak = 0;
  const watch = setInterval(() => {
    peak = Math.max(peak, megabytes("ps", "-o", "rss=", "-p", `${child.pid}`));
  }, 500);
  try {
    await settled();
    const startMs = performance.now() - began;
    const result = await use({
      url,
      grpcPort,
      startMs,
      settled,
      peakMegabytes: () => peak,
      diskMegabytes: () => megabytes("du", "-sk", store.TOOLGLASS_DATA_DIR),
    });
    if (side === "toolglass") await checkAllAnalysed(url);
    return result;
  } finally {
    clearInterval(watch);
    child.kill(folder ? "SIGTERM" : "SIGKILL");
    await once(child, "close");
    if (!folder) rmSync(store.TOOLGLASS_DATA_DIR, { recursive: true });
  }
}

const agent = new Agent({ keepAlive: true });

type Target = Pick<Server, "url"> & Partial<Server>;

export type Deliver = (server: Target, body: Buffer) => Promise<boolean>;

export const overHttp =
  (headers: Record<string, string> = {}): Deliver =>
  async ({ url }, body) => {
    const sent = request(`${url}/v1/traces`, {
      method: "POST",
      agent,
      headers: { "content-type": "application/x-protobuf", ...headers },
    });
    const [reply] = await once(sent.end(body), "response");
    await once(reply.resume(), "end");
    if (reply.statusCode !== 200 && reply.statusCode !== 503) throw new Error(`HTTP ${reply.statusCode}`);
    return reply.statusCode === 200;
  };

export interface Sending {
  seconds?: number;
  senders?: number;
  deliver?: Deliver;
}

/** Sends until the batches or the time run out. The rate counts until every span is in the answers. */
export async function load(
  server: Target & Pick<Server, "settled">,
  batches: Iterator<Batch>,
  { seconds = 3600, senders = 16, deliver = overHttp() }: Sending = {},
) {
  const began = performance.now();
  let [spans, bytes] = [0, 0];
  const sender = async () => {
    for (let next = batches.next(); !next.done && performance.now() - began < seconds * 1000; next = batches.next()) {
      while (!(await deliver(server, next.value.body))) await sleep(2000);
      spans += next.value.spans;
      bytes += next.value.body.length;
    }
  };
  await Promise.all(Array.from({ length: senders }, sender));
  await server.settled();
  return { spans, bytes, rate: (1000 * spans) / (performance.now() - began) };
}

/** How much each part does. */
export interface Size {
  /** Of each turn of ingest. */
  seconds: number;
  /** How often each thing is timed. */
  turns: number;
  shapes: Shape[];
  /** In a full store. */
  spans: number;
  /** The folder that holds the full stores. */
  stores: string;
}

/** Milliseconds, as the median of `turns`. */
export async function timed(turns: number, work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  while (times.length < turns) {
    const began = performance.now();
    await work();
    times.push(performance.now() - began);
  }
  return median(times);
}

export const median = (values: readonly number[]): number =>
  values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Prints rows as a table, with three significant figures. */
export function report(title: string, rows: Record<string, Record<string, number>>): void {
  console.log(title);
  console.table(
    JSON.parse(JSON.stringify(rows, (_, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value))),
  );
}
