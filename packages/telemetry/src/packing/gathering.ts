import { randomInt } from "node:crypto";
import { mayHoldCredential } from "@toolglass/core/credentials";
import { type Chunk, ID_BYTES } from "../otlp/chunk.ts";
import { Output } from "../otlp/cursor.ts";
import { messageType, type Signal } from "../otlp/messages.ts";
import { withoutBlobs } from "./blobs.ts";
import { KnownTexts, type TraceTexts } from "./known-texts.ts";
import { masked } from "./mask.ts";
import { writePacked } from "./packer.ts";
import { type CheckedRequest, checkRecords, type SenderBytes, type Stretch } from "./request.ts";
import { type SharedBytes, SharedValues } from "./shared-values.ts";
import { shortenKeys } from "./short-keys.ts";

export interface NewChunk extends Omit<Chunk, "writer" | "batch" | "received"> {
  service: string;
  /** The size of its largest record, as packed. */
  longest: number;
  sharedValues: ReadonlySet<SharedBytes> | undefined;
  /** What the marks in its records stand for, by hash. */
  blobs: ReadonlyMap<string, Buffer> | undefined;
}

const RECORDS = { traces: messageType("ScopeSpans"), logs: messageType("ScopeLogs") };

/** Some readers parse the whole of a text of which only the end was stored, so what it kept counts a little. */
const KEPT_BYTES_A_BYTE = 16;

/** Unknown to senders, so that none can choose ids that collide. */
const SEED = randomInt(2 ** 31);

function hashOfId(view: DataView, at: number): number {
  let mixed = SEED;
  for (let offset = 0; offset < ID_BYTES; offset += 4) {
    mixed = Math.imul(mixed ^ view.getInt32(at + offset), 0x9e3779b1);
    mixed ^= mixed >>> 15;
  }
  return mixed;
}

/** A chunk while its records come. */
class OpenChunk {
  /** Another whose trace id has the same hash. */
  next: OpenChunk | undefined;
  start = Number.POSITIVE_INFINITY;
  count = 0;
  longest = 0;
  keptBytes = 0;
  /** Where each piece of its records begins and ends. */
  readonly pieces: number[] = [];
  used: Set<SharedBytes> | undefined;
  blobs: Map<string, Buffer> | undefined;
  readonly traceId: string;
  readonly #words: number[];

  constructor(
    readonly request: Pick<CheckedRequest, "signal">,
    readonly sender: SenderBytes,
    { bytes, view }: CheckedRequest["cursor"],
    at: number,
  ) {
    this.traceId = bytes.toString("hex", at, at + ID_BYTES);
    this.#words = [view.getInt32(at), view.getInt32(at + 4), view.getInt32(at + 8), view.getInt32(at + 12)];
  }

  hasId(view: DataView, at: number): boolean {
    for (let word = 0; word < 4; word++) if (this.#words[word] !== view.getInt32(at + 4 * word)) return false;
    return true;
  }
}

/** Which chunks a request's records went to, and how many to each. */
export interface Placed {
  chunks: { traceId: string }[];
  counts: number[];
}

const SPANS = { signal: "traces" as Signal };

/**
 * Gathers requests into one chunk for each trace and sender: packed, with credentials masked and blobs taken out. Runs
 * go on side by side, so one request holds a span or two of each, and a chunk costs as much as several spans.
 */
export class Gathering {
  readonly #open: OpenChunk[] = [];
  readonly #byHash = new Map<number, OpenChunk>();
  readonly #borrowed = new Map<string, TraceTexts>();
  #otherBytes = 0;

  /** The chunks rely on what `known` knows, so they may be stored only after all that was packed against it before. */
  constructor(
    private readonly sharedValues = new SharedValues(),
    private readonly known = new KnownTexts(),
    private readonly out = new Output(),
  ) {}

  /** About the memory that it holds. */
  get bytes(): number {
    return this.out.length + this.#otherBytes;
  }

  /** Nothing of the request's own memory is kept. */
  add(request: CheckedRequest): Placed {
    const placed: Placed = { chunks: [], counts: [] };
    // Log records have no ids, so only the chunks that they came in tell a repeat from two that are alike.
    const mergesBy = request.signal === "traces" ? SPANS : { signal: request.signal };
    const ended = new Set<string>();
    for (const stretch of request.stretches) {
      const chunk = this.#chunkOf(mergesBy, request, stretch);
      // A root is sent last, unless it is itself a call with a history, of which more may follow.
      if (stretch.hasRoot && !stretch.large) ended.add(chunk.traceId);
      chunk.start = Math.min(chunk.start, stretch.start);
      chunk.count += stretch.count;
      placed.chunks.push(chunk);
      placed.counts.push(stretch.count);
      if (stretch.mayHoldBlob) this.#addWithoutBlobs(chunk, request, stretch);
      else this.#addTo(chunk, request.cursor.bytes, stretch);
    }
    for (const [traceId, texts] of this.#borrowed) this.known.keep(traceId, texts);
    for (const traceId of ended) this.known.forget(traceId);
    this.#borrowed.clear();
    return placed;
  }

  /** Their records lie in `out`. */
  finish(): NewChunk[] {
    const ends = this.#open.map(({ pieces }) => this.#joined(pieces));
    return this.#open.map(({ traceId, request, sender, start, count, longest, keptBytes, used, blobs }, index) => {
      const records = this.out.bytes.subarray(...(ends[index] as [number, number]));
      return {
        traceId,
        signal: request.signal,
        start,
        count,
        longest,
        size: records.length + Math.floor(keptBytes / KEPT_BYTES_A_BYTE),
        shared: used ? Array.from(used, ({ hash }) => hash) : [],
        sharedValues: used,
        sender: sender.bytes,
        service: sender.service,
        blobs,
        records,
      };
    });
  }

  #joined(pieces: readonly number[]): readonly number[] {
    if (pieces.length === 2) return pieces;
    const { out } = this;
    const joinedFrom = out.length;
    for (let index = 0; index < pieces.length; index += 2) {
      const [from, to] = [pieces[index] as number, pieces[index + 1] as number];
      const at = out.claim(to - from);
      out.bytes.copyWithin(at, from, to);
    }
    return [joinedFrom, out.length];
  }

  #chunkOf(mergesBy: OpenChunk["request"], { cursor }: CheckedRequest, { sender, traceIdAt }: Stretch): OpenChunk {
    const hash = hashOfId(cursor.view, traceIdAt) ^ sender.hash;
    const first = this.#byHash.get(hash);
    for (let chunk = first; chunk; chunk = chunk.next) {
      if (chunk.sender !== sender || !chunk.hasId(cursor.view, traceIdAt)) continue;
      if (chunk.request === mergesBy) return chunk;
      if (chunk.request.signal === mergesBy.signal) break;
    }
    const chunk = new OpenChunk(mergesBy, sender, cursor, traceIdAt);
    chunk.next = first;
    this.#byHash.set(hash, chunk);
    this.#open.push(chunk);
    this.#otherBytes += sender.bytes.length + 300;
    return chunk;
  }

  #addWithoutBlobs(chunk: OpenChunk, { signal, cursor }: CheckedRequest, { sender, from, to }: Stretch): void {
    const found = new Map<string, Buffer>();
    const record = withoutBlobs(RECORDS[signal], cursor.bytes.subarray(from, to), found);
    chunk.blobs ??= new Map();
    for (const [hash, blob] of found) {
      if (chunk.blobs.has(hash)) continue;
      chunk.blobs.set(hash, Buffer.from(blob));
      this.#otherBytes += blob.length;
    }
    for (const stretch of checkRecords(signal, sender, record).stretches) this.#addTo(chunk, record, stretch);
  }

  #addTo(chunk: OpenChunk, request: Buffer, stretch: Stretch): void {
    const { out } = this;
    const from = out.length;
    if (stretch.large) this.#pack(chunk, request, stretch);
    else out.copy(request, stretch.from, stretch.to);
    if (chunk.request.signal === "traces") shortenKeys(out, from);
    chunk.longest = Math.max(chunk.longest, Math.min(stretch.longest, out.length - from));
    // Packing first leaves only the new bytes to scan.
    if (stretch.mayNameSecret || mayHoldCredential(out.bytes.toString("latin1", from, out.length))) {
      const safe = masked(RECORDS[chunk.request.signal], out.bytes.subarray(from, out.length));
      out.length = from;
      out.copy(safe);
    }
    const { pieces } = chunk;
    if (pieces.length > 0 && pieces[pieces.length - 1] === from) pieces[pieces.length - 1] = out.length;
    else pieces.push(from, out.length);
  }

  #pack(chunk: OpenChunk, request: Buffer, span: Stretch): void {
    const { out, sharedValues } = this;
    const texts = this.#borrowed.get(chunk.traceId) ?? this.known.borrow(chunk.traceId);
    this.#borrowed.set(chunk.traceId, texts);
    chunk.used ??= new Set();
    const made = sharedValues.madeBytes;
    chunk.keptBytes += writePacked(out, request, span, { sharedValues, texts, used: chunk.used });
    this.#otherBytes += sharedValues.madeBytes - made;
  }
}
