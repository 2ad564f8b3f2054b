const MOST_SPARE_BYTES = 4 * 2 ** 20;

/** Four sizes to each doubling, so that a slab is at most a quarter too large. */
function slabSize(least: number): number {
  const step = 2 ** Math.max(8, 29 - Math.clz32(least));
  return Math.ceil(least / step) * step;
}

/** Buffers to use again. To allocate one of a few kilobytes, and to collect it, costs more than packing a span. */
export class Slabs {
  spareBytes = 0;
  readonly #bySize = new Map<number, Buffer[]>();

  take(leastBytes: number): Buffer {
    const size = slabSize(leastBytes);
    const spare = this.#bySize.get(size)?.pop();
    if (spare) this.spareBytes -= size;
    return spare ?? Buffer.allocUnsafeSlow(size);
  }

  give(slab: Buffer): void {
    if (slab.length > MOST_SPARE_BYTES / 4) return;
    // Sizes that nobody asks for any more must not keep out those in use.
    if (this.spareBytes + slab.length > MOST_SPARE_BYTES) this.clear();
    this.spareBytes += slab.length;
    if (!this.#bySize.get(slab.length)?.push(slab)) this.#bySize.set(slab.length, [slab]);
  }

  clear(): void {
    this.#bySize.clear();
    this.spareBytes = 0;
  }
}
