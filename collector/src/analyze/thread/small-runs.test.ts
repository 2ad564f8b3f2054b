import { afterEach, expect, test, vi } from "vitest";
import { traceRef } from "./run-ref.ts";
import { SmallRuns } from "./small-runs.ts";

afterEach(() => vi.useRealTimers());

const IDS = Array.from({ length: 100 }, (_, index) => `trace ${index}`);

/** The runs that a task gets, when reading and analysing each take this long. */
function turn({ readMs = 0, analyseMs = 0, withheld = [] }) {
  vi.useFakeTimers();
  const chunks = IDS.map((traceId) => ({ traceId, shared: [`schema of ${traceId}`] }));
  const runs = new SmallRuns(IDS.map(traceRef), chunks, new Set(withheld), (ref) => ({
    add: () => vi.advanceTimersByTime(readMs) && { ref, bytes: 30_000 },
  }));
  const keys = Array.from(runs, ({ ref }) => vi.advanceTimersByTime(analyseMs) && ref.key);
  expect(keys).toEqual(IDS.slice(0, runs.given));
  return runs.given;
}

test("quick runs are all given, in order", () => expect(turn({})).toBe(100));

test("runs that were read ahead do not count, and are not analysed, once the time is up", () => {
  expect([turn({ analyseMs: 300 }), turn({ readMs: 300 }), turn({ readMs: 5000 })]).toEqual([3, 2, 1]);
});

test("a turn ends before a run that lacks a shared value, unless that is its first", () => {
  expect([turn({ withheld: ["schema of trace 20"] }), turn({ withheld: ["schema of trace 0"] })]).toEqual([20, 100]);
});
