import type { Maybe } from "./format.ts";
import { bucketsOf, type Range } from "./range.ts";

/** One value for every bucket of the range. A bucket with no row gets `missing`: 0 for a count, `null` for a rate. */
export function fillBuckets<R extends { time?: number }>(
  rows: readonly R[],
  range: Range,
  step: number,
  value: (row: R) => Maybe,
  missing: 0 | null = 0,
): (number | null)[] {
  const byTime = new Map(rows.map((row) => [row.time, value(row) ?? null]));
  return bucketsOf(range, step).map((time) => (byTime.has(time) ? (byTime.get(time) ?? null) : missing));
}
