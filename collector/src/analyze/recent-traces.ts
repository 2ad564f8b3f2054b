import { randomInt } from "node:crypto";
import { ID_BYTES } from "@toolglass/telemetry/otlp/chunk";
import { share } from "../base/memory.ts";
import type { Database } from "../store/database.ts";
import { countChunks, type Size, storedTraceIds } from "../store/spans.ts";

/** 16 MiB, which mistakes about one new trace in a hundred for a known one once ten million are stored. */
const FILTER_BITS = 2 ** 27;
const MOST_LOADED = 20_000_000;
const KEPT_BYTES = share(48);

/**
 * A large run is not read again with each turn: the analysis thread holds what it has read of it. That takes several
 * queries and a round of its own, which cost about as much as reading a run of this size.
 */
export const isLarge = ({ bytes, records }: Size): boolean => bytes > share(3) || records > 5000;

interface Recent extends Size {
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
  // Two generations: when the newer is full, the older is dropped.
  #newer = new Map<string, Recent>();
  #older = new Map<string, Recent>();
  #newerBytes = 0;
  /** The inserts that are in those bytes. A row keeps its whole insert in memory, with any images and large runs. */
  #counted = new WeakSet<ArrayBufferLike>();

  constructor(stored: StoredIds) {
    this.#stored = stored;
  }

  get bytes(): number {
    return this.#newerBytes + (this.#older.size > 0 ? KEPT_BYTES / 2 : 0);
  }

  forgetAll(): void {
    this.#beginGeneration(new Map());
  }

  #beginGeneration(older: Map<string, Recent>): void {
    [this.#older, this.#newer, this.#newerBytes, this.#counted] = [older, new Map(), 0, new WeakSet()];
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
    const trace = isNew ? { rows: [], bytes: 0, records: 0 } : this.get(traceId);
    if (!trace) return;
    // An older trace stays where it is: moving it would keep its first chunks, and all that they share memory with, for ever.
    if (isNew) this.#newer.set(traceId, trace);
    trace.rows.push(row);
    trace.bytes += bytes;
    trace.records += records;
    if (isLarge(trace)) this.forget(traceId);
    const insert = row.buffer;
    if (!this.#counted.has(insert)) {
      this.#counted.add(insert);
      this.#newerBytes += insert.byteLength;
    }
    this.#newerBytes += 200;
    if (this.#newerBytes >= KEPT_BYTES / 2) this.#beginGeneration(this.#newer);
  }

  get(traceId: string): Recent | undefined {
    return this.#newer.get(traceId) ?? this.#older.get(traceId);
  }

  /** Storage may hold other chunks of the trace than this process does, as after a failed insert or a delete. */
  forget(traceId: string): void {
    this.#stored.add(Buffer.from(traceId, "hex"), 0, this.#salt);
    this.#newer.delete(traceId);
    this.#older.delete(traceId);
  }
}
