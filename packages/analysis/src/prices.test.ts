import { calcPrice, findProvider } from "@pydantic/genai-prices";
import fc from "fast-check";
import { expect, test } from "vitest";
import { costOf } from "./prices.ts";

const listed = ["openai", "anthropic", "google", "deepseek", "perplexity"].flatMap((provider) =>
  (findProvider({ providerId: provider })?.models ?? []).map(({ id }) => ({ provider, model: id })),
);
const count = fc.oneof(fc.nat(3000), fc.nat(150_000));
const MILLION = { input: 1e6, cacheRead: 0, cacheWrite: 0, output: 0 };
const priceOf = (provider: string, model: string, custom: any[] = [], time = Date.UTC(2026, 5)) =>
  costOf({ provider, model, time, usage: MILLION }, custom);

test("every cost is the price library's own, on any date and in any tier", () => {
  const times = fc.integer({ min: Date.UTC(2024, 0), max: Date.UTC(2027, 0) });
  fc.assert(
    fc.property(
      fc.constantFrom(...listed),
      times,
      fc.tuple(count, count, count, count),
      ({ provider, model }, time, [fresh, cacheRead, cacheWrite, output]) => {
        const input = fresh + cacheRead + cacheWrite;
        const theirs = calcPrice(
          { input_tokens: input, cache_read_tokens: cacheRead, cache_write_tokens: cacheWrite, output_tokens: output },
          model,
          { providerId: provider, timestamp: new Date(time) },
        );
        fc.pre(theirs !== null);
        expect(costOf({ provider, model, time, usage: { input, cacheRead, cacheWrite, output } }, [])).toBeCloseTo(
          theirs?.total_price ?? 0,
          10,
        );
      },
    ),
    { numRuns: 1500 },
  );
});

test.for([
  ["", "gpt-4o-mini"],
  ["openai.chat", "gpt-4o-mini-2024-07-18"],
  ["our-gateway", "openai/gpt-4o-mini"],
  ["anthropic", "gpt-4o-mini"],
] as const)("provider %j and model %j are priced by name", ([provider, model]) => {
  expect(priceOf(provider, model)).toBeCloseTo(0.15);
});

test("an unknown model has no price", () => {
  expect([priceOf("openai", "in-house-7b"), priceOf("", "")]).toEqual([undefined, undefined]);
});

test("the user's prices go first, from their date on", () => {
  const custom = [
    { model: "gpt-4o*", input: 0.1, output: 1, from: Date.UTC(2026, 0) },
    { model: "gpt-4o*", input: 0.05, output: 1, from: Date.UTC(2026, 6) },
  ];
  const at = (year: number, month: number) => priceOf("openai", "gpt-4o-mini", custom, Date.UTC(year, month));
  expect([at(2025, 5), at(2026, 5), at(2026, 8)]).toEqual([0.15, 0.1, 0.05]);
});
