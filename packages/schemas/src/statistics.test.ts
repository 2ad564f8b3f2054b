import fc from "fast-check";
import { expect, it } from "vitest";
import { compareRates, wilson } from "./statistics.ts";

const stratum = (a: number, n: number, b: number, m: number) => ({
  before: { failures: a, total: n },
  after: { failures: b, total: m },
});

it("gives Wilson's interval", () => {
  expect(wilson(1, 2)).toEqual({ value: 0.5, low: expect.closeTo(0.0945, 4), high: expect.closeTo(0.9055, 4) });
  expect(wilson(300, 1000)?.low).toBeCloseTo(0.2724, 4);
  expect(wilson(0, 0)).toBeNull();
});

it("holds the rate within 0 and 1", () => {
  fc.assert(
    fc.property(fc.nat(1000), fc.integer({ min: 1, max: 1000 }), (count, total) => {
      const { low = NaN, value = NaN, high = NaN } = wilson(count, total) ?? {};
      return 0 <= low && low <= value && value <= high && high <= 1;
    }),
  );
});

it("gives Newcombe's interval for one stratum", () => {
  expect(compareRates([stratum(48, 80, 56, 70)]).adjusted).toEqual({
    value: expect.closeTo(0.2),
    low: expect.closeTo(0.0524, 4),
    high: expect.closeTo(0.3339, 4),
  });
});

it.each([
  ["worse", false, [stratum(10, 500, 100, 500), stratum(20, 100, 40, 100)]],
  ["better", false, [stratum(100, 500, 10, 500)]],
  ["unclear", false, [stratum(0, 2, 1, 2)]],
  ["mix", true, [stratum(18, 900, 2, 100), stratum(30, 100, 270, 900)]],
  ["better", true, [stratum(90, 900, 2, 100), stratum(50, 100, 315, 900)]],
  ["incomparable", false, [stratum(5, 100, 0, 0), stratum(0, 0, 50, 100)]],
])("says %s, with the mix as the cause: %s", (verdict, mixExplains, strata) => {
  expect(compareRates(strata)).toMatchObject({ verdict, mixExplains });
});
