import { DAY, MINUTE } from "@toolglass/core/durations";
import { formatTime, type Maybe, toWallClock } from "./format.ts";
import { bucketsOf, type Range, stepFor } from "./range.ts";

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

const TICKS = 8;

/** Labels for the buckets that hold a round time on the zone's clocks. Midnight reads as its date. */
export function timeTicks(range: Range, step: number, zone: string): Map<number, string> {
  const every = Math.max(step, stepFor(range, TICKS));
  const ticks = new Map<number, string>();
  for (const time of bucketsOf(range, step)) {
    const wall = Date.parse(`${toWallClock(time, zone)}Z`);
    const round = Math.ceil(wall / every) * every;
    const style = round % DAY === 0 ? "date" : every < MINUTE ? "seconds" : "clock";
    if (round < wall + step) ticks.set(time, formatTime(round, "UTC", style));
  }
  return ticks;
}
