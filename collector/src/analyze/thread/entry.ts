import { parentPort, workerData } from "node:worker_threads";
import { groupBy } from "@toolglass/core/group-by";
import { type Chunk, readChunks } from "@toolglass/telemetry/otlp/chunk";
import { Decoder } from "@toolglass/telemetry/otlp/decode";
import { HeldRuns, ThreadRestarted } from "./held-runs.ts";
import type { Material } from "./material.ts";
import type { Asked, Done, Job, Reply, Request, Supply, WorkspaceRules } from "./messages.ts";
import { Progress } from "./progress.ts";
import { RunReading } from "./run-reading.ts";
import type { RunRef } from "./run-ref.ts";
import { type Shared, SharedCache } from "./shared-cache.ts";
import { SmallRuns } from "./small-runs.ts";
import { TASKS } from "./tasks.ts";

// Analysis runs here, so that a slow or poisonous run can neither hold up requests nor take the process down.

const workspaceRules: WorkspaceRules = workerData.workspaceRules;
const progress = new Progress(workerData.progress);
const [cache, held] = [new SharedCache(), new HeldRuns(progress)];

interface Work {
  request: Asked;
  chunks: Chunk[];
  shared: Map<string, Shared>;
}

/** The request that waits for shared values. */
let waiting: Work | undefined;

function perform({ name, input }: Job, runs: Iterable<RunReading>, workspace: string): unknown {
  const rules = workspaceRules.named.get(workspace) ?? workspaceRules.others;
  return (TASKS[name] as (input: unknown, material: Material) => unknown)(input, { runs, workspace, rules, progress });
}

function performOnSmall(
  job: Job,
  refs: readonly RunRef[],
  { request, chunks, shared }: Work,
  withheld: Set<string>,
): Done {
  const decoder = new Decoder(new Map(Array.from(shared, ([hash, { value }]) => [hash, value])));
  const runs = new SmallRuns(refs, chunks, withheld, (ref) => new RunReading(ref, decoder, progress));
  const output = perform(job, runs, request.workspace);
  return { output, runs: runs.given };
}

function carryOut(work: Work, withheld: string[]): Done {
  const { request } = work;
  switch (request.step) {
    case "small":
      return {
        ...performOnSmall(request.job, request.runs, work, new Set(withheld)),
        spent: request.rows.buffer as ArrayBuffer,
      };
    case "open":
      return { output: held.open(request.workspace, request.run, request.stored), runs: 0 };
    case "add":
      return { output: held.add(work.chunks, work.shared), runs: 0 };
    case "close":
      return { output: perform(request.job, [held.close()], request.workspace), runs: 1 };
  }
}

/** In the order in which the runs need them. */
function hashesIn(request: Request, chunks: readonly Chunk[]): Set<string> {
  const sharing = groupBy(
    chunks.filter(({ shared }) => shared.length > 0),
    ({ traceId }) => traceId,
  );
  if (sharing.size === 0) return new Set();
  const traceIds = request.step === "small" ? request.runs.flatMap((run) => run.traceIds) : [...sharing.keys()];
  return new Set(traceIds.flatMap((id) => sharing.get(id)?.flatMap(({ shared }) => shared) ?? []));
}

function answer(request: Asked | Supply): Reply {
  if (request.step === "supply") {
    const work = waiting as Work;
    waiting = undefined;
    for (const [hash, encoded] of request.values)
      work.shared.set(hash, cache.add(work.request.workspace, hash, encoded));
    return carryOut(work, request.withheld);
  }
  const chunks =
    "rows" in request ? readChunks(Buffer.from(request.rows.buffer, request.rows.byteOffset, request.rows.length)) : [];
  const hashes = hashesIn(request, chunks);
  const work = { request, chunks, shared: cache.among(request.workspace, hashes) };
  if (work.shared.size === hashes.size) return carryOut(work, []);
  waiting = work;
  return { missing: [...hashes].filter((hash) => !work.shared.has(hash)) };
}

/** The memory that moves to the other thread, and is not copied. */
function handedOver({ output, spent }: Done): ArrayBuffer[] {
  const rows = Object.values(output ?? {}).filter((part) => part instanceof Uint8Array);
  return rows.map(({ buffer }) => buffer as ArrayBuffer).concat(spent ?? []);
}

parentPort?.on("message", (request: Asked | Supply) => {
  try {
    const reply = answer(request);
    parentPort?.postMessage(reply, "output" in reply ? handedOver(reply) : []);
  } catch (error) {
    const { stack = String(error) } = error as Error;
    parentPort?.postMessage(error instanceof ThreadRestarted ? { restarted: true } : { error: stack });
  }
});
