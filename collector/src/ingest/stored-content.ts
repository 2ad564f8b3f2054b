import { sum } from "@toolglass/core/sum";
import type { Row } from "@toolglass/telemetry/otlp/chunk";
import type { NewChunk } from "@toolglass/telemetry/packing/gathering";
import { KnownTexts } from "@toolglass/telemetry/packing/known-texts";
import { type Base, baseOf, LARGE_RECORDS_BYTES, withoutRepeats } from "@toolglass/telemetry/packing/repeats";
import { LRUCache } from "lru-cache";
import { share } from "../base/memory.ts";

/** As many conversations of one run may take turns and each be stored by what it adds. */
const BASES_A_TRACE = 4;

interface Known {
  /** Newest first. */
  bases: Base[];
  blobs: ReadonlySet<string>;
}

export interface Packed {
  chunk: Row;
  blobs: Row[];
  /** Call once they are on disk. Only then may later chunks rely on them. */
  onStored(): void;
}

/**
 * What this collector has lately stored of each trace's content, so that it need not store it again. To forget is safe:
 * the content is then stored once more.
 */
export class StoredContent {
  /** Packing adds to these at once, before what it packs is on disk. */
  readonly texts: KnownTexts;
  readonly #known: LRUCache<string, Known>;
  #serial = 0;

  /** `trustMs` is how long after its last chunk a trace is sure not to have been removed for its age. */
  constructor(trustMs: number) {
    const ttl = Math.max(1, Math.floor(trustMs));
    this.texts = new KnownTexts(share(48), ttl);
    this.#known = new LRUCache({
      maxSize: share(32),
      sizeCalculation: ({ bases, blobs }) => sum(bases, ({ records }) => records.length) + 100 * blobs.size + 500,
      ttl,
    });
  }

  get bytes(): number {
    return this.texts.bytes + this.#known.calculatedSize;
  }

  forgetAll(): void {
    this.texts.forgetAll();
    this.#known.clear();
  }

  /** `undefined` for a chunk that is stored as it is. */
  pack(chunk: NewChunk): Packed | undefined {
    const { traceId, signal, records, start } = chunk;
    // Many small spans repeat little, but a history may be many small log records.
    const isLarge = (signal === "logs" ? records.length : chunk.longest) >= LARGE_RECORDS_BYTES;
    if (!isLarge && !chunk.blobs) return undefined;
    const key = `${signal} ${traceId}`;
    const known = this.#known.get(key);
    const sent = isLarge ? baseOf(++this.#serial, records) : undefined;
    const { stored, base } = sent ? withoutRepeats(signal, sent, known?.bases ?? []) : { stored: records };
    const hashes = [...(chunk.blobs?.keys() ?? [])];
    const blobs = [...(chunk.blobs ?? [])].flatMap(([hash, blob]): Row[] =>
      known?.blobs.has(hash)
        ? []
        : [{ traceId, signal: "blob", start, count: 0, size: 0, shared: [], sender: Buffer.from(hash), records: blob }],
    );
    return {
      chunk: { ...chunk, records: stored },
      blobs,
      onStored: this.#remembering(key, sent, base?.serial, hashes),
    };
  }

  /** Made apart, so that it keeps no request's bytes alive. */
  #remembering(key: string, sent: Base | undefined, baseSerial: number | undefined, hashes: readonly string[]) {
    return () => {
      const known = this.#known.get(key);
      const others = known?.bases.filter(({ serial }) => serial !== baseSerial) ?? [];
      const bases = sent ? [sent, ...others].slice(0, BASES_A_TRACE) : others;
      this.#known.set(key, { bases, blobs: new Set([...(known?.blobs ?? []), ...hashes]) });
    };
  }
}
