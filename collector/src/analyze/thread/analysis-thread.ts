import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { sum } from "@toolglass/core/sum";
import { share } from "../../base/memory.ts";
import { Spares } from "../../base/spares.ts";
import { Turns } from "../../base/turns.ts";
import type { Asked, Done, Reply, Request, Supply, WorkspaceRules } from "./messages.ts";
import { Progress } from "./progress.ts";

/** Analysis threw, ran out of memory or got stuck. The same spans would do so again. */
export class AnalysisError extends Error {
  constructor(
    message: string,
    /** The run at fault. When memory runs out, any of those in hand may be. */
    readonly runKey?: string,
  ) {
    super(message);
  }
}

/** The workspace that a request is for. */
export interface Asker {
  workspace: string;
  loadShared(hashes: string[]): Promise<Omit<Supply, "step">>;
}

/** Two rounds of small runs, and one more task. */
const SMALL_TURNS_AT_ONCE = 3;

const HEAP = { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: share(512) / 2 ** 20 };

/** One analysis thread, started on demand and again after it dies. It takes one request at a time, of any workspace. */
export class AnalysisThread {
  /** Rows are loaded in these turns, so that only a few requests hold theirs while they wait. */
  readonly smallTurns = new Turns(SMALL_TURNS_AT_ONCE);
  /** The thread has one large run open at a time. */
  readonly largeTurns = new Turns();
  readonly #progress = new Progress();
  readonly #turns = new Turns();
  readonly #spares = new Spares(SMALL_TURNS_AT_ONCE, share(20));
  #worker: Worker | undefined;

  constructor(private readonly workspaceRules: WorkspaceRules) {}

  start(): Worker {
    this.#worker ??= new Worker(new URL("./analysis-thread.js", import.meta.url), {
      workerData: { workspaceRules: this.workspaceRules, progress: this.#progress.memory },
      resourceLimits: HEAP,
    });
    return this.#worker;
  }

  /** Small runs' rows, in memory that goes to the thread and comes back for the next. */
  joined(rows: readonly Buffer[]): Buffer {
    const size = sum(rows, ({ length }) => length);
    const all = this.#spares.take(size)?.bytes ?? Buffer.allocUnsafeSlow(Math.ceil(1.1 * size));
    rows.reduce((at, row) => at + row.copy(all, at), 0);
    return all.subarray(0, size);
  }

  /** The request's `rows` are handed over, so they must have their memory to themselves. */
  ask(request: Request, { workspace, loadShared }: Asker): Promise<Done> {
    return this.#turns.take(async () => {
      this.#progress.begin("rows" in request ? request.rows.length : 0);
      let reply = await this.#send({ ...request, workspace });
      if ("missing" in reply) reply = await this.#send({ step: "supply", ...(await loadShared(reply.missing)) });
      if ("error" in reply) throw new AnalysisError(reply.error, this.#progress.runKey);
      if (!("output" in reply)) throw new Error("Analysis was restarted in the middle of a large run");
      if (reply.spent) this.#spares.give({ bytes: Buffer.from(reply.spent) });
      return reply;
    });
  }

  async #send(request: Asked | Supply): Promise<Reply> {
    const [worker, stuck] = [this.start(), new AbortController()];
    const watch = this.#progress.watch(() => stuck.abort());
    try {
      worker.postMessage(request, "rows" in request ? [request.rows.buffer as ArrayBuffer] : []);
      const [reply] = await once(worker, "message", { signal: stuck.signal });
      return reply;
    } catch (error) {
      await this.stop();
      if (stuck.signal.aborted) return { error: "Analysis took too long" };
      throw new AnalysisError((error as Error).message);
    } finally {
      clearInterval(watch);
    }
  }

  async stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}
