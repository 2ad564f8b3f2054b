import { hash } from "node:crypto";
import { sum } from "@toolglass/core/sum";
import { LRUCache } from "lru-cache";
import { ID_BYTES } from "../otlp/chunk.ts";
import { messageType } from "../otlp/messages.ts";
import { masked } from "./mask.ts";

/** A schema or list of tools as an encoded `AnyValue`, stored once for all runs. */
export interface SharedBytes {
  hash: string;
  value: Buffer;
  /** For the store to note when it last wrote it. */
  storedIn?: number;
}

const CACHE_BYTES = 16 * 2 ** 20;
const MOST_ALIKE = 32;
const SAMPLED_BYTES = 48;
const ANY_VALUE = messageType("AnyValue");

/** From the length and bytes spread over the value. Thousands of tools have only a few hundred lengths among them. */
function sketchOf(bytes: Buffer, from: number, to: number): number {
  const step = Math.ceil((to - from) / SAMPLED_BYTES);
  let sketch = to - from;
  for (let at = from; at < to; at += step) sketch = Math.imul(sketch, 0x01000193) ^ (bytes[at] as number);
  return sketch;
}

/** Recognises a repeated value by comparing bytes, which is many times quicker than hashing it again. */
export class SharedValues {
  /** Of all the values that it did not recognise. */
  madeBytes = 0;
  readonly #bySketch = new LRUCache<number, { sent: Buffer; shared: SharedBytes }[]>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (entries) => sum(entries, ({ sent }) => sent.length + 200),
  });

  get bytes(): number {
    return this.#bySketch.calculatedSize;
  }

  forgetAll(): void {
    this.#bySketch.clear();
  }

  find(request: Buffer, from: number, to: number): SharedBytes {
    const sketch = sketchOf(request, from, to);
    const known = this.#bySketch.get(sketch) ?? [];
    for (const { sent, shared } of known) if (sent.compare(request, from, to) === 0) return shared;
    const sent = Buffer.from(request.subarray(from, to));
    const value = masked(ANY_VALUE, sent);
    const shared: SharedBytes = { hash: hash("sha256", value).slice(0, 2 * ID_BYTES), value };
    this.madeBytes += value.length;
    this.#bySketch.set(sketch, [{ sent, shared }, ...known.slice(0, MOST_ALIKE)]);
    return shared;
  }
}
