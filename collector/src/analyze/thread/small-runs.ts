import { groupBy } from "@toolglass/core/group-by";
import type { Chunk } from "@toolglass/telemetry/otlp/chunk";
import type { RunReading } from "./run-reading.ts";
import type { RunRef } from "./run-ref.ts";

/** A task stops taking further runs after this, so that others get their turn. */
const TURN_MS = 700;

/**
 * Each step is done for runs of about this size together. Its code then stays in the processor's caches, which all the
 * steps at once do not fit, and the runs' objects still die young.
 */
export const BYTES_AT_A_TIME = 400_000;

/** The runs of one turn: at least the first, and no more once the time is up or one lacks a shared value. */
export class SmallRuns {
  /** How many the task has taken. */
  given = 0;
  #read = 0;
  readonly #byTrace: ReadonlyMap<string, Chunk[]>;
  readonly #deadline = performance.now() + TURN_MS;

  constructor(
    private readonly refs: readonly RunRef[],
    chunks: readonly Chunk[],
    private readonly withheld: ReadonlySet<string>,
    private readonly newReading: (ref: RunRef) => RunReading,
  ) {
    this.#byTrace = groupBy(chunks, ({ traceId }) => traceId);
  }

  *[Symbol.iterator](): Iterator<RunReading> {
    for (let readings = this.#readSome(); readings.length > 0; readings = this.#readSome()) {
      for (const reading of readings) {
        if (this.#isTimeUp()) return;
        this.given++;
        yield reading;
      }
    }
  }

  #isTimeUp(): boolean {
    return this.given > 0 && performance.now() > this.#deadline;
  }

  #readSome(): RunReading[] {
    const readings: RunReading[] = [];
    if (this.#isTimeUp()) return readings;
    // Runs that are slow to read must leave time to analyse them.
    const until = performance.now() + TURN_MS / 10;
    let bytes = 0;
    for (let ref = this.refs[this.#read]; ref; ref = this.refs[this.#read]) {
      const chunks = this.#chunksOf(ref);
      if (this.#read > 0 && this.#lacksValues(chunks)) break;
      const reading = this.newReading(ref).add(chunks);
      readings.push(reading);
      this.#read++;
      bytes += reading.bytes;
      if (bytes >= BYTES_AT_A_TIME || performance.now() > until) break;
    }
    return readings;
  }

  #chunksOf({ traceIds }: RunRef): Chunk[] {
    const chunks: Chunk[] = [];
    for (const id of traceIds) for (const chunk of this.#byTrace.get(id) ?? []) chunks.push(chunk);
    return chunks;
  }

  #lacksValues(chunks: readonly Chunk[]): boolean {
    return this.withheld.size > 0 && chunks.some(({ shared }) => shared.some((hash) => this.withheld.has(hash)));
  }
}
