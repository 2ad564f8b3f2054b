import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

export type Weighted<T> = readonly (readonly [T, number])[];

export function createRandom(seed: number) {
  const generator = xoroshiro128plus(seed);
  // Its first numbers follow the seed closely.
  generator.jump();
  const next = () => uniformFloat64(generator);
  const between = (low: number, high: number) => low + Math.floor(next() * (high - low + 1));
  return {
    next,
    between,
    chance: (share: number) => next() < share,
    pick: <T>(items: readonly T[]) => items[between(0, items.length - 1)] as T,
    weighted<T>(items: Weighted<T>): T {
      let left = next() * items.reduce((sum, [, weight]) => sum + weight, 0);
      for (const [item, weight] of items) {
        left -= weight;
        if (left < 0) return item;
      }
      throw new Error("Nothing to choose from");
    },
    /** Near `median`, with the long tail that latencies have. */
    around: (median: number) => median * (1 / (next() * 0.999 + 0.0005) - 1) ** -0.22,
  };
}
export type Random = ReturnType<typeof createRandom>;
