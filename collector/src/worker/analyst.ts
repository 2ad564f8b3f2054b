import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Rules } from "@toolglass/analysis/rules";
import type { TaskInput, TaskName, TaskOutput, TaskReply, TaskRequest } from "./tasks.ts";

/** Analysis threw, ran out of memory or passed its deadline. The same spans would do so again. */
export class AnalysisError extends Error {}

const BASE_DEADLINE_MS = 20_000;
const DEADLINE_MS_A_MEGABYTE = 2000;

type LoadShared = (hashes: string[]) => Promise<[hash: string, value: Uint8Array][]>;

/** One analysis thread, started on demand and again after it dies. Tasks run one at a time. */
export class Analyst {
  #worker: Worker | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly rules: Rules,
    private readonly loadShared: LoadShared,
  ) {}

  start(): Worker {
    this.#worker ??= new Worker(new URL("./analysis-thread.js", import.meta.url), {
      workerData: this.rules,
      resourceLimits: { maxYoungGenerationSizeMb: 96, maxOldGenerationSizeMb: 1024 },
    });
    return this.#worker;
  }

  /** `rows` are chunks as RowBinary, whole traces only. */
  run<Name extends TaskName>(name: Name, input: TaskInput<Name>, rows: readonly Buffer[]): Promise<TaskOutput<Name>> {
    const result = this.#last.then(async () => {
      const joined = Buffer.allocUnsafeSlow(rows.reduce((sum, { length }) => sum + length, 0));
      rows.reduce((at, row) => at + row.copy(joined, at), 0);
      const deadline = BASE_DEADLINE_MS + Math.round((DEADLINE_MS_A_MEGABYTE * joined.length) / 2 ** 20);
      let reply = await this.#ask({ name, input, rows: joined }, deadline);
      if ("missing" in reply)
        reply = await this.#ask({ name, input, shared: await this.loadShared(reply.missing) }, deadline);
      if ("output" in reply) return reply.output as TaskOutput<Name>;
      throw new AnalysisError("error" in reply ? reply.error : "shared values are missing");
    });
    this.#last = result.catch(() => {});
    return result;
  }

  async #ask(request: TaskRequest, deadline: number): Promise<TaskReply> {
    const worker = this.start();
    try {
      worker.postMessage(request, request.rows && [request.rows.buffer as ArrayBuffer]);
      const [reply] = await once(worker, "message", { signal: AbortSignal.timeout(deadline) });
      return reply;
    } catch (cause) {
      await this.stop();
      throw new AnalysisError(`Analysis did not finish: ${(cause as Error).message}`, { cause });
    }
  }

  async stop(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}
