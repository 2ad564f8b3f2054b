import { hash } from "node:crypto";
import { sum } from "@toolglass/core/sum";
import { share } from "../base/memory.ts";
import { pagesOf } from "../base/pages.ts";
import type { Database, Lane } from "../store/database.ts";
import { readSharedValues } from "../store/shared-values.ts";
import { type Delivery, deliveriesOf, readChunkRows, readDeliveries, type Size, sizesOf } from "../store/spans.ts";
import { isLarge, type RecentTraces } from "./recent-traces.ts";
import type { SetAside } from "./set-aside.ts";
import { AnalysisError, type AnalysisThread, type Asker } from "./thread/analysis-thread.ts";
import type { Job, Request } from "./thread/messages.ts";
import { deliveryOf, type RunRef } from "./thread/run-ref.ts";
import type { TaskInput, TaskName, TaskOutput } from "./thread/tasks.ts";

/** What the thread is given at one time. */
const TURN_BYTES = share(16);
const TURN_SHARED_BYTES = share(16);
const LARGE_TURN_MS = 700;

/** More spans than this are not analysed together, since their facts would not fit in the thread's heap. */
const STRETCH_RECORDS = share(200) / 1024;

export interface Turn<Output> {
  outputs: Output[];
  /** The runs that it did not get to, and which of all the runs are large. */
  left: RunRef[];
  large: RunRef[];
}

interface Options {
  mostStretches?: number;
  /** Large runs are only found, and left for another turn. */
  leavesLarge?: boolean;
}

/** A run's deliveries, in stretches of bounded length. Nearly every run is one. */
function stretchesOf(run: RunRef, deliveries: readonly Delivery[]): [RunRef, Delivery[]][] {
  const stretches = pagesOf(deliveries, ({ records }) => records, STRETCH_RECORDS);
  if (stretches.length < 2) return [[run, [...deliveries]]];
  const keyOf = (stretch: number) => (stretch === 0 ? run.key : hash("sha256", `${run.key} ${stretch}`).slice(0, 32));
  return stretches.map((own, stretch) => [{ ...run, key: keyOf(stretch), stretch }, own]);
}

/** Brings stored runs to an analysis thread, a bounded amount at a time, and has it do tasks on them. */
export class RunTasks {
  readonly #asker: Asker;

  constructor(
    private readonly db: Database,
    readonly thread: AnalysisThread,
    private readonly lane: Lane,
    private readonly setAside: SetAside,
    private readonly recent?: RecentTraces,
  ) {
    this.#asker = {
      workspace: db.workspace,
      loadShared: (hashes) => readSharedValues(db, hashes, lane, TURN_SHARED_BYTES, (hash) => recent?.value(hash)),
    };
  }

  /** A task on one run, or on the first stretch of it. `undefined` when nothing of it can be read. */
  async on<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    run: RunRef,
  ): Promise<TaskOutput<Name> | undefined> {
    return (await this.turn(name, input, [run], { mostStretches: 1 })).outputs[0];
  }

  /** A task on all the runs, a turn at a time. */
  async *turns<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    runs: readonly RunRef[],
    options?: Options,
  ): AsyncGenerator<TaskOutput<Name>[]> {
    for (let left = runs; left.length > 0; ) {
      const turn = await this.turn(name, input, left, options);
      yield turn.outputs;
      left = turn.left;
    }
  }

  /** A task on at least one of the runs, and on as many as fit one turn. Small runs go before large ones. */
  async turn<Name extends TaskName>(
    name: Name,
    input: TaskInput<Name>,
    asked: readonly RunRef[],
    { mostStretches = Number.POSITIVE_INFINITY, leavesLarge }: Options = {},
  ): Promise<Turn<TaskOutput<Name>>> {
    const runs = await this.setAside.marked(asked, this.lane);
    const sizeOf = await this.#measure(runs);
    const [small, large]: [RunRef[], RunRef[]] = [[], []];
    for (const run of runs) (isLarge(sizeOf(run)) ? large : small).push(run);
    if (small.length > 0) {
      const [taken = []] = pagesOf(small, (run) => sizeOf(run).bytes, TURN_BYTES);
      const done = await this.thread.smallTurns.take(async () => {
        const rows = this.thread.joined(await this.#rowsOf(taken));
        return this.thread.ask({ step: "small", job: { name, input }, runs: taken, rows }, this.#asker);
      });
      return { outputs: [done.output as TaskOutput<Name>], left: small.slice(done.runs).concat(large), large };
    }
    if (leavesLarge) return { outputs: [], left: large, large };
    const [outputs, left, deadline]: [unknown[], RunRef[], number] = [[], [...large], Date.now() + LARGE_TURN_MS];
    for (let run = left.shift(); run; run = Date.now() < deadline ? left.shift() : undefined)
      outputs.push(...(await this.#onLarge({ name, input }, run, mostStretches)));
    return { outputs: outputs as TaskOutput<Name>[], left, large };
  }

  async #measure(runs: readonly RunRef[]): Promise<(run: RunRef) => Size> {
    const sizes = new Map<string, Size | undefined>();
    for (const { traceIds } of runs) for (const id of traceIds) sizes.set(id, this.recent?.get(id));
    const unknown = [...sizes.keys()].filter((id) => !sizes.get(id));
    for (const [id, size] of await sizesOf(this.db, unknown, this.lane)) sizes.set(id, size);
    return ({ traceIds }) => ({
      bytes: sum(traceIds, (id) => sizes.get(id)?.bytes ?? 0),
      records: sum(traceIds, (id) => sizes.get(id)?.records ?? 0),
    });
  }

  async #rowsOf(runs: readonly RunRef[]): Promise<Buffer[]> {
    const [rows, unknown]: [Buffer[], string[]] = [[], []];
    for (const id of new Set(runs.flatMap(({ traceIds }) => traceIds))) {
      const held = this.recent?.get(id);
      if (held) for (const row of held.rows) rows.push(row);
      else unknown.push(id);
    }
    return rows.concat(await readChunkRows(this.db, unknown, this.lane));
  }

  /** Each page is a request of its own, so that small runs get their turns in between. */
  #onLarge(job: Job, run: RunRef, mostStretches: number): Promise<unknown[]> {
    const { db, lane, thread } = this;
    const ask = (request: Request) => thread.ask(request, this.#asker);
    const work = async () => {
      const outputs: unknown[] = [];
      const stretches = stretchesOf(run, await deliveriesOf(db, run.traceIds, lane));
      for (const [stretch, deliveries] of stretches.slice(0, mostStretches)) {
        const stored = new Map(deliveries.map((delivery) => [deliveryOf(delivery), delivery.chunks]));
        const lacking = new Set((await ask({ step: "open", run: stretch, stored })).output as string[]);
        const unread = deliveries.filter((delivery) => lacking.has(deliveryOf(delivery)));
        for (const page of pagesOf(unread, ({ bytes }) => bytes, TURN_BYTES))
          await ask({ step: "add", rows: new Uint8Array(await readDeliveries(db, page, lane)) });
        outputs.push((await ask({ step: "close", job })).output);
      }
      return outputs;
    };
    return thread.largeTurns.take(work).catch((error) => {
      throw error instanceof AnalysisError ? new AnalysisError(error.message, run.key) : error;
    });
  }
}
