import { sum } from "@toolglass/core/sum";

const KEPT_MS = 10_000;

/** Buffers to use again, since megabytes of garbage at a time would keep the garbage collector busy. */
export class Spares<Spare extends { bytes: Buffer }> {
  #idle: Spare[] = [];
  #drop: NodeJS.Timeout | undefined;

  constructor(
    private readonly most: number,
    private readonly largestBytes: number,
  ) {}

  get bytes(): number {
    return sum(this.#idle, ({ bytes }) => bytes.length);
  }

  /** One that is too small is let go, so that a larger one takes its place. */
  take(leastBytes = 0): Spare | undefined {
    const spare = this.#idle.pop();
    return spare && spare.bytes.length >= leastBytes ? spare : undefined;
  }

  give(spare: Spare): void {
    if (spare.bytes.length > this.largestBytes || this.#idle.length >= this.most) return;
    this.#idle.push(spare);
    this.#drop = this.#drop?.refresh() ?? setTimeout(() => this.clear(), KEPT_MS).unref();
  }

  clear(): void {
    this.#idle = [];
  }
}
