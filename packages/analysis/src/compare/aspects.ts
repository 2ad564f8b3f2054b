import type { ComparedMeasure } from "@toolglass/core/api/releases";
import { type Estimator, mean, quantile, rate } from "./estimates.ts";

/** What is compared of one run. `null` is not visible. */
export interface RunFigures {
  service: string;
  name: string;
  /** Whether `name` differs from the one that the run gave. */
  isRenamed?: boolean;
  status: string;
  /** Of any kind that is not advisory. */
  findings: number;
  retries: number;
  /** Model calls and tool calls. */
  steps: number;
  costUsd: number | null;
  durationMs: number | null;
  cachedShare: number | null;
  /** The mean of each name, or whether all its verdicts were `true`. */
  scores: ReadonlyMap<string, number | boolean>;
}

export interface Summary extends Pick<ComparedMeasure, "name" | "label" | "unit"> {
  estimate: Estimator;
  /** A smaller change is no news, however certain: as a share of the earlier figure, and in its unit. */
  leastShare?: number;
  leastAmount?: number;
}

/** One value of each run. It is tested once, however many summaries show it. */
export interface Aspect {
  of(run: RunFigures): number | null | undefined;
  higherIsBetter?: boolean;
  summaries: Summary[];
}

const share = (name: string, label: string, holds: (run: RunFigures) => boolean): Aspect => ({
  of: (run) => Number(holds(run)),
  summaries: [{ name, label, unit: "ratio", estimate: rate, leastShare: 0.1 }],
});

const perRun = (name: "retries" | "steps", label: string): Aspect => ({
  of: (run) => run[name],
  summaries: [{ name, label, unit: "number", estimate: mean, leastShare: 0.1 }],
});

export const ASPECTS: Aspect[] = [
  share("failed", "Failed runs", ({ status }) => status === "failed"),
  share("troubled", "Failed or degraded", ({ status }) => status === "failed" || status === "degraded"),
  share("withFinding", "Runs with a finding", ({ findings }) => findings > 0),
  perRun("retries", "Retries per run"),
  perRun("steps", "Steps per run"),
  {
    of: (run) => run.costUsd,
    summaries: [
      { name: "cost", label: "Mean cost", unit: "usd", estimate: mean, leastShare: 0.1 },
      { name: "medianCost", label: "Median cost", unit: "usd", estimate: quantile(0.5), leastShare: 0.1 },
    ],
  },
  {
    // Providers are slower at some hours than at others.
    of: (run) => run.durationMs,
    summaries: [
      { name: "latency", label: "Latency p50", unit: "ms", estimate: quantile(0.5), leastShare: 0.25, leastAmount: 50 },
      {
        name: "slowLatency",
        label: "Latency p95",
        unit: "ms",
        estimate: quantile(0.95),
        leastShare: 0.5,
        leastAmount: 50,
      },
    ],
  },
  {
    of: (run) => run.cachedShare,
    higherIsBetter: true,
    summaries: [{ name: "cachedShare", label: "Cached input", unit: "ratio", estimate: mean, leastAmount: 0.05 }],
  },
];

const MOST_SCORES = 10;

/** The commonest scores of the runs. One that is only ever true or false is a rate. */
export function scoreAspects(runs: readonly RunFigures[]): Aspect[] {
  const seen = new Map<string, { count: number; isRate: boolean }>();
  for (const { scores } of runs) {
    for (const [name, value] of scores) {
      const { count = 0, isRate = true } = seen.get(name) ?? {};
      seen.set(name, { count: count + 1, isRate: isRate && typeof value === "boolean" });
    }
  }
  return [...seen]
    .sort(([a, one], [b, other]) => other.count - one.count || a.localeCompare(b))
    .slice(0, MOST_SCORES)
    .map(([name, { isRate }]) => ({
      of: ({ scores }) => (scores.has(name) ? Number(scores.get(name)) : null),
      higherIsBetter: true,
      summaries: [
        {
          name: `score:${name}`,
          label: `Score ${name}`,
          unit: isRate ? "ratio" : "number",
          estimate: isRate ? rate : mean,
          leastShare: 0.02,
        },
      ],
    }));
}
