import { LRUCache } from "lru-cache";
import type { SenderBytes } from "./request.ts";
import { Slabs } from "./slabs.ts";

const [CLOSE_BRACE, CLOSE_BRACKET, COMMA] = [0x7d, 0x5d, 0x2c];

/** Attributes are few, unless their keys are numbered. */
const MOST_KEYS = 16;

/** How to store a long text: under a serial number of its own, as more of an earlier one, or both. */
export interface Continuation {
  serial: number;
  baseSerial: number;
  /** Where its new bytes begin. */
  addedFrom: number;
}

interface Known {
  sender: SenderBytes;
  serial: number;
  /** The text is the first `length` of them. */
  bytes: Buffer;
  length: number;
}

/**
 * How much of the earlier text the new one keeps: all when it is the same, and all but the closing bracket when a list
 * of objects has grown. Nothing else is taken, so that what is added can be masked and parsed by itself.
 */
function keptOf({ bytes, length }: Known, request: Buffer, from: number, to: number): number {
  const mayHaveGrown =
    to - from > length &&
    bytes[length - 1] === CLOSE_BRACKET &&
    bytes[length - 2] === CLOSE_BRACE &&
    request[from + length - 1] === COMMA;
  const kept = to - from === length ? length : mayHaveGrown ? length - 1 : 0;
  return kept > 0 && request.compare(bytes, 0, kept, from, from + kept) === 0 ? kept : 0;
}

/** One trace's last long text under each key, as it was sent. */
export class TraceTexts {
  bytes = 0;
  readonly #byKey = new Map<string, Known>();

  constructor(
    private readonly serials: { last: number },
    private readonly slabs: Slabs,
  ) {}

  /** `undefined` for a text that is to be stored as it is. */
  take(key: string, sender: SenderBytes, request: Buffer, from: number, to: number): Continuation | undefined {
    let known = this.#byKey.get(key);
    if (!known) {
      if (this.#byKey.size >= MOST_KEYS) return undefined;
      known = { sender, serial: 0, bytes: this.slabs.take(to - from), length: 0 };
      this.#byKey.set(key, known);
      this.bytes += known.bytes.length + 300;
    }
    const earlier = known.serial;
    // Only one sender's chunks are sure to be read in the order in which they were packed.
    const kept = known.sender === sender ? keptOf(known, request, from, to) : 0;
    if (kept === to - from) return { serial: 0, baseSerial: earlier, addedFrom: to };
    const fits = to - from <= known.bytes.length;
    if (!fits) this.#enlarge(known, to - from);
    const inPlace = fits ? kept : 0;
    known.length = inPlace + request.copy(known.bytes, inPlace, from + inPlace, to);
    known.sender = sender;
    known.serial = ++this.serials.last;
    return { serial: known.serial, baseSerial: kept > 0 ? earlier : 0, addedFrom: from + kept };
  }

  /** Nothing may be taken afterwards. */
  release(): void {
    for (const { bytes } of this.#byKey.values()) this.slabs.give(bytes);
  }

  #enlarge(known: Known, size: number): void {
    const larger = this.slabs.take(Math.max(size, 2 * known.bytes.length));
    this.bytes += larger.length - known.bytes.length;
    this.slabs.give(known.bytes);
    known.bytes = larger;
  }
}

/** The long texts that were lately packed, by trace. To forget is safe: a text is then stored whole once more. */
export class KnownTexts {
  readonly #serials = { last: 0 };
  readonly #slabs = new Slabs();
  readonly #traces: LRUCache<string, TraceTexts>;

  /** `trustMs` is how long after its last chunk a trace is sure not to have been removed for its age. */
  constructor(mostBytes = 64 * 2 ** 20, trustMs = 0) {
    this.#traces = new LRUCache({
      maxSize: mostBytes,
      sizeCalculation: ({ bytes }) => bytes + 300,
      ttl: trustMs,
      dispose: (texts, _, reason) => reason === "evict" && texts.release(),
    });
  }

  get bytes(): number {
    return this.#traces.calculatedSize + this.#slabs.spareBytes;
  }

  /** Takes them out. Give them back to `keep`, which counts their size again. */
  borrow(traceId: string): TraceTexts {
    const texts = this.#traces.get(traceId) ?? new TraceTexts(this.#serials, this.#slabs);
    this.#traces.delete(traceId);
    return texts;
  }

  keep(traceId: string, texts: TraceTexts): void {
    this.#traces.set(traceId, texts);
  }

  forget(traceId: string): void {
    this.#traces.peek(traceId)?.release();
    this.#traces.delete(traceId);
  }

  forgetAll(): void {
    this.#traces.clear();
    this.#slabs.clear();
  }
}
