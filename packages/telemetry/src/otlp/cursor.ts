import { MalformedError } from "./messages.ts";

export const VARINT = 0;
export const FIXED64 = 1;
export const LENGTH = 2;
const FIXED32 = 5;

export const tag = (field: number, wireType: number): number => field * 8 + wireType;

/** Walks protobuf in place. `protobufjs`'s reader makes an object of every 64-bit number and a view of every value. */
export class Cursor {
  at = 0;

  constructor(
    readonly bytes: Buffer,
    readonly view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length) as DataView,
  ) {}

  /** Exact up to 2^53. */
  varint(): number {
    const first = this.bytes[this.at++] as number;
    return first < 128 ? first : this.#longVarint(first);
  }

  #longVarint(first: number): number {
    let value = first & 127;
    for (let scale = 128; scale < 2 ** 70 && this.at < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.at++] as number;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw new MalformedError("a number is cut short");
  }

  /** A `bigint` only where a number would be rounded. */
  int64(): number | bigint {
    const from = this.at;
    const value = this.varint();
    if (value <= Number.MAX_SAFE_INTEGER) return value;
    const bits = this.bytes.subarray(from, this.at).reduceRight((sum, byte) => (sum << 7n) | BigInt(byte & 127), 0n);
    const exact = BigInt.asIntN(64, bits);
    return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
  }

  /** Reads a length, and gives the end of the value that it announces. */
  end(limit: number): number {
    const end = this.varint() + this.at;
    if (end > limit) throw new MalformedError("a value runs past its message");
    return end;
  }

  /** Reads a length, and gives the bytes that it announces. */
  take(limit: number): Buffer {
    const end = this.end(limit);
    const from = this.at;
    this.at = end;
    return this.bytes.subarray(from, end);
  }

  /** A fixed64 of nanoseconds, as milliseconds. Whole milliseconds stay whole. */
  time(): number {
    const low = this.view.getUint32(this.at, true);
    const high = this.view.getUint32(this.at + 4, true);
    this.at += 8;
    // 2^32 is 4294 * 10^6 + 967296, which keeps every product below 2^53.
    return high * 4294 + (high * 967_296 + low) / 1e6;
  }

  skip(fieldTag: number, limit: number): void {
    const wireType = fieldTag & 7;
    if (fieldTag < 8 || fieldTag > 0xffffffff) throw new MalformedError("a field has no valid number");
    if (wireType === VARINT) this.varint();
    else if (wireType === LENGTH) this.at = this.end(limit);
    else if (wireType === FIXED64) this.at += 8;
    else if (wireType === FIXED32) this.at += 4;
    else throw new MalformedError(`a field has the unknown wire type ${wireType}`);
    if (this.at > limit) throw new MalformedError("a value runs past its message");
  }
}

export function varintSize(value: number): number {
  let size = 1;
  for (let rest = value; rest > 127; rest = Math.floor(rest / 128)) size++;
  return size;
}

/** Up to this length, a loop copies text sooner than a call into Node does. */
const LONGEST_BY_HAND = 40;

/** Bytes that grow as they are written. */
export class Output {
  bytes: Buffer;
  view: DataView;
  length = 0;

  constructor(capacity = 1024) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = new DataView(this.bytes.buffer);
  }

  /** Makes room for `size` bytes, and gives their offset. Read `bytes` and `view` only afterwards. */
  claim(size: number): number {
    const at = this.length;
    this.length += size;
    if (this.length > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(Math.max(this.length, this.bytes.length * 2));
      this.bytes.copy(larger, 0, 0, at);
      this.bytes = larger;
      this.view = new DataView(larger.buffer);
    }
    return at;
  }

  varint(value: number): this {
    let at = this.claim(varintSize(value));
    let rest = value;
    for (; rest > 127; rest = Math.floor(rest / 128)) this.bytes[at++] = (rest % 128) | 128;
    this.bytes[at] = rest;
    return this;
  }

  copy(source: Buffer, from = 0, to = source.length): this {
    const at = this.claim(to - from);
    source.copy(this.bytes, at, from, to);
    return this;
  }

  /** With their length before them. */
  sized(source: Buffer, from = 0, to = source.length): this {
    return this.varint(to - from).copy(source, from, to);
  }

  /** With its length before it, as both protobuf and ClickHouse write text. */
  text(value: string): this {
    if (value.length <= LONGEST_BY_HAND && this.#tryAscii(value)) return this;
    const size = Buffer.byteLength(value);
    const at = this.varint(size).claim(size);
    this.bytes.write(value, at);
    return this;
  }

  #tryAscii(value: string): boolean {
    const at = this.claim(1 + value.length);
    const { bytes } = this;
    let allBits = 0;
    bytes[at] = value.length;
    for (let index = 0; index < value.length; index++) {
      const code = value.charCodeAt(index);
      bytes[at + 1 + index] = code;
      allBits |= code;
    }
    if (allBits > 127) this.length = at;
    return allBits <= 127;
  }

  /** A whole number from 0 to 2^53, in eight bytes. */
  uint64(value: number): this {
    const at = this.claim(8);
    this.view.setUint32(at, value % 2 ** 32, true);
    this.view.setUint32(at + 4, Math.floor(value / 2 ** 32), true);
    return this;
  }

  written(): Buffer {
    return this.bytes.subarray(0, this.length);
  }
}
