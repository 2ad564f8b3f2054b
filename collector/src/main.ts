import { isIPv6 } from "node:net";
import { setFlagsFromString } from "node:v8";
import { getRequestListener } from "@hono/node-server";
import { DEFAULT_WORKSPACE } from "@toolglass/core/api/access";
import { collectDefaultMetrics } from "prom-client";
import { log } from "./base/log.ts";
import { readSettings, type Settings } from "./base/settings.ts";
import { StartError } from "./base/start-error.ts";
import { readConfig } from "./config.ts";
import { Access } from "./http/access.ts";
import { listen } from "./http/listen.ts";
import { serveGrpc } from "./http/otlp/grpc.ts";
import { appOf, doorOf } from "./server.ts";
import type { Storage } from "./store/database.ts";
import { metricsOf } from "./store/metrics.ts";
import { migrate } from "./store/migrate.ts";
import { StorageError } from "./store/storage-error.ts";
import { Workspaces } from "./workspaces.ts";

/** Past this, stopping gives up on draining. Nothing acknowledged is lost by that. */
const STOP_DEADLINE_MS = 14_000;

async function openStore({ clickhouseUrls, cluster, dataDir }: Settings): Promise<Storage> {
  if (clickhouseUrls.length > 0) return (await import("./store/server.ts")).openServers(clickhouseUrls, cluster);
  return (await import("./store/embedded.ts")).openEmbedded(dataDir);
}

const withPort = (address: string, port: number) => `${isIPv6(address) ? `[${address}]` : address}:${port}`;

async function start(): Promise<() => Promise<void>> {
  const settings = readSettings(process.env);
  const config = readConfig(settings.configFile);
  log.level = settings.logLevel;
  const storage = await openStore(settings);
  const db = await storage.open(DEFAULT_WORKSPACE);
  await migrate(db);
  collectDefaultMetrics({ register: metricsOf(db).registry });

  const workspaces = new Workspaces(storage, db, settings, config);
  const access = new Access(settings, workspaces.directory);
  const { addresses, grpcPort } = settings;
  const grpc = await serveGrpc(
    addresses.map((address) => withPort(address, grpcPort)),
    settings,
    doorOf(workspaces, access),
  ).catch(() => undefined);
  const http = await listen(
    addresses,
    settings.port,
    getRequestListener(appOf(workspaces, access, settings, grpc ? grpcPort : null).fetch),
  );
  workspaces.start();

  const host = addresses.length > 1 ? `localhost:${http.port}` : withPort(addresses[0] ?? "", http.port);
  console.log(`Toolglass is at http://${host}. Send OTLP there${grpc ? `, or by gRPC to port ${grpcPort}` : ""}.`);
  if (!grpc) console.log(`Port ${grpcPort} is in use, so OTLP/gRPC is off. Set TOOLGLASS_GRPC_PORT to use another.`);
  return async () => {
    await Promise.all([http.close(), grpc?.close()]);
    await workspaces.stop();
  };
}

/** Runs the collector that the environment describes, until it is signalled. */
export async function serve(): Promise<never> {
  // Our heaps are small and their contents short-lived. By default V8 would collect each in full several times a second.
  setFlagsFromString("--heap-growing-percent=400");
  setFlagsFromString("--no-allocation-site-pretenuring");
  // So little survives that handing it out to helper threads costs more than moving it.
  setFlagsFromString("--no-parallel-scavenge");
  // Our loops are many and short, so a second copy of each only gives the compiler and the caches more to do.
  setFlagsFromString("--no-turbo-loop-peeling");
  // Hundreds of our functions are warm. With the default budget, compiling them takes seconds and gains next to nothing.
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=300");
  const signalled = new Promise<undefined>((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => resolve(undefined));
  });
  // A start that is still waiting for its server can be broken off at any step.
  const stop = await Promise.race([start(), signalled]).catch((error: unknown) => {
    console.error(error instanceof StartError || error instanceof StorageError ? error.message : error);
    return process.exit(1);
  });
  await signalled;
  setTimeout(() => process.exit(0), STOP_DEADLINE_MS);
  await stop?.();
  return process.exit(0);
}
