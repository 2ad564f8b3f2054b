import { randomInt } from "node:crypto";
import { ID_BYTES } from "@toolglass/telemetry/otlp/chunk";
import { share } from "../base/memory.ts";
import type { Database } from "../store/database.ts";
import { countChunks, type Size, storedTraceIds } from "../store/spans.ts";

/** 16 MiB, which mistakes about one new trace in a hundred for a known one once ten million are stored. */
const FILTER_BITS = 2 ** 27;
const MOST_LOADED = 20_000_000;
/** More than waits for analysis before answers are slowed, so that a busy collector reads nothing back either. */
const KEPT_BYTES = share(48);
const BYTES_AN_ENTRY = 200;

/**
 * A large run is not read again with each turn: the analysis thread holds what it has read of it. That takes several
 * queries and a round of its own, which cost about as much as reading a run of this size.
 */
export const isLarge = ({ bytes, records }: Size): boolean => bytes > share(3) || records > 5000;

interface Dated {
  /** How many bytes had been added before it. */
  since: number;
}

interface Recent extends Size, Dated {
  rows: Buffer[];
}

/** A Bloom filter of trace ids. It may say "stored" of a new trace, and never the reverse, so workspaces can share it. */
export class StoredIds {
  readonly #bits = new Int32Array(FILTER_BITS / 32);

  /** Returns whether the id at `at` was there already. */
  add(bytes: Buffer, at: number, salt: number): boolean {
    let [first, second] = [0x811c9dc5 ^ salt, 0x1b873593];
    for (let offset = 0; offset < ID_BYTES; offset += 4) {
      const word = bytes.readInt32LE(at + offset);
      first = Math.imul(first ^ word, 0x9e3779b1);
      first ^= first >>> 15;
      second = Math.imul(second + word, 0x85ebca6b);
      second ^= second >>> 13;
    }
    let wasThere = true;
    for (let probe = 0; probe < 4; probe++) {
      const bit = (first + probe * second) & (FILTER_BITS - 1);
      const word = this.#bits[bit >>> 5] as number;
      wasThere &&= (word & (1 << bit)) !== 0;
      this.#bits[bit >>> 5] = word | (1 << bit);
    }
    return wasThere;
  }
}

/** The chunks of recent small traces that this process knows it holds whole, so that analysis need not read them back. */
export class RecentTraces {
  readonly #stored: StoredIds;
  readonly #salt = randomInt(2 ** 31);
  #knowsAllStored = false;
  // Oldest first. One that grows stays where it is, or it would keep its first chunks for ever.
  readonly #traces = new Map<string, Recent>();
  readonly #values = new Map<string, Dated & { value: Buffer }>();
  #addedBytes = 0;
  /** The inserts that are in those bytes. A row keeps its whole insert in memory, with any images and large runs. */
  readonly #counted = new WeakSet<ArrayBufferLike>();

  constructor(stored: StoredIds) {
    this.#stored = stored;
  }

  get bytes(): number {
    return Math.min(this.#addedBytes, KEPT_BYTES);
  }

  forgetAll(): void {
    this.#traces.clear();
    this.#values.clear();
    this.#addedBytes = 0;
  }

  #forgetOldest(): void {
    for (const held of [this.#traces, this.#values]) {
      for (const [key, { since }] of held) {
        if (this.#addedBytes - since <= KEPT_BYTES) break;
        held.delete(key);
      }
    }
  }

  /** Until this is done, and unless no one else can write, every trace is read back. Call again when rows were lost. */
  async load(db: Database): Promise<void> {
    if (!db.isExclusive) return;
    this.forgetAll();
    this.#knowsAllStored = false;
    const chunks = await countChunks(db);
    if (chunks > MOST_LOADED) return;
    for await (const ids of storedTraceIds(db, chunks))
      for (let at = 0; at < ids.length; at += ID_BYTES) this.#stored.add(ids, at, this.#salt);
    this.#knowsAllStored = true;
  }

  /** `row` is a chunk that was just stored. */
  add(traceId: string, row: Buffer, { bytes, records }: Size): void {
    const isNew = !this.#stored.add(row, 0, this.#salt) && this.#knowsAllStored;
    const trace = isNew ? { rows: [], bytes: 0, records: 0, since: this.#addedBytes } : this.get(traceId);
    if (!trace) return;
    if (isNew) this.#traces.set(traceId, trace);
    trace.rows.push(row);
    trace.bytes += bytes;
    trace.records += records;
    if (isLarge(trace)) this.forget(traceId);
    this.#addedBytes += BYTES_AN_ENTRY;
    if (this.#counted.has(row.buffer)) return;
    this.#counted.add(row.buffer);
    this.#addedBytes += row.buffer.byteLength;
    this.#forgetOldest();
  }

  get(traceId: string): Recent | undefined {
    return this.#traces.get(traceId);
  }

  /** Shared values that were just stored, which the analysis thread is about to ask for. */
  addValues(values: readonly { hash: string; value: Buffer }[]): void {
    for (const { hash, value } of values) {
      if (this.#values.has(hash)) continue;
      this.#values.set(hash, { value, since: this.#addedBytes });
      this.#addedBytes += value.length + BYTES_AN_ENTRY;
    }
    this.#forgetOldest();
  }

  value(hash: string): Buffer | undefined {
    return this.#values.get(hash)?.value;
  }

  /** Storage may hold other chunks of the trace than this process does, as after a failed insert or a delete. */
  forget(traceId: string): void {
    this.#stored.add(Buffer.from(traceId, "hex"), 0, this.#salt);
    this.#traces.delete(traceId);
  }
}
