import fc from "fast-check";
import { expect, it } from "vitest";
import { schemas } from "../test/arbitraries.ts";
import { fingerprint, shapeOf } from "./fingerprint.ts";

function shuffled(value: any, ranks: Iterator<number>): any {
  if (Array.isArray(value)) return value.map((item) => shuffled(item, ranks));
  if (typeof value !== "object" || value === null) return value;
  const ranked = Object.keys(value).map((key) => ({ key, rank: ranks.next().value }));
  return Object.fromEntries(
    ranked.sort((a, b) => a.rank - b.rank).map(({ key }) => [key, shuffled(value[key], ranks)]),
  );
}

it("ignores the order of keys", () => {
  fc.assert(
    fc.property(fc.oneof(schemas(), fc.jsonValue()), fc.infiniteStream(fc.nat()), (schema, ranks) => {
      expect(fingerprint(shuffled(schema, ranks))).toBe(fingerprint(schema));
      expect(shapeOf(shuffled(schema, ranks))).toBe(shapeOf(schema));
    }),
  );
});

it("counts descriptions and the members of enums, while a shape counts only the first", () => {
  const field = (rest: any) => ({ properties: { enum: { description: "Pick", ...rest } } });
  const [one, other, single] = [field({ enum: ["a", "b"] }), field({ enum: ["c", "d"] }), field({ const: "e" })];
  const reworded = field({ enum: ["a", "b"], description: "Choose" });
  expect(new Set([one, other, single, reworded].map(fingerprint)).size).toBe(4);
  expect([other, single, reworded].map((schema) => shapeOf(schema) === shapeOf(one))).toEqual([true, true, false]);
});
