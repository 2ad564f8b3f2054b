import { analyse } from "@toolglass/analysis/analyse";
import type { Rules } from "@toolglass/analysis/rules";
import type { Run } from "@toolglass/analysis/run";
import { inSession } from "@toolglass/analysis/sessions/turn";
import type { SpanFact } from "@toolglass/core/facts";
import type { GapCause } from "@toolglass/core/gaps";
import { groupBy } from "@toolglass/core/group-by";
import type { Score } from "@toolglass/core/scores";
import { factsOf } from "@toolglass/telemetry/dialects/index";
import type { Chunk } from "@toolglass/telemetry/otlp/chunk";
import type { Decoder } from "@toolglass/telemetry/otlp/decode";
import type { Span } from "@toolglass/telemetry/otlp/span";
import { standingScores } from "@toolglass/telemetry/scores";
import { TraceReader } from "@toolglass/telemetry/trace-reader";
import { SharedContent, withoutContent } from "./content.ts";
import type { Progress } from "./progress.ts";
import type { RunRef } from "./run-ref.ts";

const BYTES_A_SPAN = 800;

type Reader = TraceReader<SpanFact>;

/** As `flatMap`, which takes many times as long. */
function gathered<Item>(readers: Iterable<Reader>, itemsOf: (reader: Reader) => readonly Item[]): Item[] {
  const items: Item[] = [];
  for (const reader of readers) for (const item of itemsOf(reader)) items.push(item);
  return items;
}

/** The facts of one run, read from its chunks as they are added. */
export class RunReading {
  chunks = 0;
  /** When the last of them came. */
  received = 0;
  readonly #readers = new Map<string, Reader>();
  #content: SharedContent | undefined;
  #isWithoutContent: boolean;
  #storedBytes = 0;
  #spans = 0;

  constructor(
    public ref: RunRef,
    private readonly decoder: Decoder,
    private readonly progress: Progress,
    isLarge = false,
  ) {
    this.#content = isLarge ? new SharedContent() : undefined;
    this.#isWithoutContent = ref.isSetAside === true;
  }

  /** About the memory that its content takes, and that all of it does. */
  get contentBytes(): number {
    return this.#storedBytes + (this.#content?.bytes ?? 0);
  }

  get bytes(): number {
    let bytes = this.contentBytes + this.#spans * BYTES_A_SPAN;
    for (const { restorer } of this.#readers.values()) bytes += restorer.bytes;
    return bytes;
  }

  get hasLostContent(): boolean {
    for (const reader of this.#readers.values()) if (reader.hasLostContent) return true;
    return false;
  }

  /** Every span that ever had a place under the key: also bodies that lost to others, and traces that left the run. */
  get everySpan(): SpanFact[] {
    const spans = gathered(this.#readers.values(), ({ readings }) => readings);
    for (const { superseded } of this.#readers.values()) for (const span of superseded) spans.push(span);
    return spans;
  }

  add(chunks: readonly Chunk[]): this {
    let size = 0;
    for (const chunk of chunks) {
      size += chunk.size;
      this.#storedBytes += chunk.records.length * (chunk.signal === "logs" ? 4 : 1);
      this.received = Math.max(this.received, chunk.received);
    }
    this.chunks += chunks.length;
    this.progress.begin(size, this.ref.key);
    for (const [traceId, ofTrace] of groupBy(chunks, (chunk) => chunk.traceId)) {
      const reader = this.#readers.get(traceId) ?? new TraceReader(this.decoder, (span) => this.#read(span));
      this.#readers.set(traceId, reader.add(ofTrace));
    }
    return this;
  }

  /** For a run whose content does not fit in memory. From now on, its calls are counted and not checked. */
  dropContent(): void {
    for (const reader of this.#readers.values()) reader.forget(withoutContent);
    [this.#isWithoutContent, this.#content, this.#storedBytes] = [true, undefined, 0];
  }

  get isWithoutContent(): boolean {
    return this.#isWithoutContent;
  }

  span(id: string): Span | undefined {
    return this.#members()
      .map((reader) => reader.span(id))
      .find(Boolean);
  }

  get scores(): Score[] {
    const scores = gathered(this.#members(), (reader) => reader.scores);
    return scores.length > 1 ? standingScores(scores) : scores;
  }

  /** `undefined` when it has no span. */
  analysed(rules: Rules): Run | undefined {
    const run = this.analysedAlone(rules);
    return run && inSession(run, rules, this.ref.place);
  }

  /** Without what its session adds. */
  analysedAlone(rules: Rules): Run | undefined {
    const spans = gathered(this.#members(), ({ readings }) => readings);
    this.progress.begin(this.contentBytes + 100 * spans.length, this.ref.key);
    const first = spans[0];
    if (!first) return undefined;
    const run = analyse(spans, rules);
    const cause = this.#causeOfGaps();
    if (!cause) return run;
    // The gaps that analysis finds in what is left would name the sender as their cause.
    const gap = { cause, span: run.spans[0] ?? first, stack: "", subject: "", count: 1 };
    return { ...run, gaps: (["calls", "schemas"] as const).map((name) => ({ name, ...gap })) };
  }

  #causeOfGaps(): GapCause | undefined {
    if (this.ref.isSetAside) return "set_aside";
    if (this.#isWithoutContent || this.ref.stretch !== undefined) return "run_too_large";
    return this.hasLostContent ? "content_lost" : undefined;
  }

  #members(): Reader[] {
    const members: Reader[] = [];
    for (const id of this.ref.members ?? this.ref.traceIds) {
      const reader = this.#readers.get(id);
      if (reader) members.push(reader);
    }
    return members;
  }

  #read(span: Span): SpanFact {
    const read = factsOf(span);
    this.#spans++;
    this.#content?.share(read.fact);
    return this.#isWithoutContent ? withoutContent(read) : read;
  }
}
