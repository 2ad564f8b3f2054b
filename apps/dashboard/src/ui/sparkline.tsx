import { sum } from "@toolglass/core/sum";
import { formatCount } from "../lib/format.ts";
import type { RunsTarget } from "../lib/url.ts";
import { RunsLink } from "./link.tsx";

interface SparklineProps {
  /** One a bucket: see `fillBuckets`. */
  values: readonly (number | null)[];
  /** Drawn in grey behind `values`, such as all calls behind the failed ones. */
  totals?: readonly (number | null)[];
  color?: string;
  label: string;
}

const HEIGHT = 20;

export function Sparkline({ values, totals = [], color = "var(--color-fill-bad)", label }: SparklineProps) {
  const peak = Math.max(...[...values, ...totals].map((value) => value ?? 0));
  const bars = (series: readonly (number | null)[]) =>
    series.map((value, x) =>
      value ? `M${x} ${HEIGHT}v-${Math.max(1.5, (value / peak) * HEIGHT)}h.72V${HEIGHT}z` : "",
    );
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox={`0 0 ${values.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      className="inline-block h-5 w-24 border-b align-middle"
    >
      <path d={bars(totals).join("")} fill="var(--color-fill-calm)" />
      <path d={bars(values).join("")} fill={color} />
    </svg>
  );
}

export interface Share {
  label: string;
  value: number;
  color: string;
  to?: RunsTarget;
}

/** Parts of a whole in one bar. `of` leaves room for the rest. */
export function ShareBar({ parts, of, className = "w-24" }: { parts: Share[]; of?: number; className?: string }) {
  const total = of ?? sum(parts, (part) => part.value);
  return (
    <span className={`inline-flex h-1.5 gap-px overflow-hidden rounded-full bg-hover align-middle ${className}`}>
      {parts
        .filter((part) => part.value > 0)
        .map(({ label, value, color, to }) => (
          <span
            key={label}
            className="grid min-w-0.5"
            style={{ width: `${(100 * value) / total}%`, background: color }}
          >
            <RunsLink to={to} title={`${label}: ${formatCount(value)}`}>
              <span className="sr-only">{label}</span>
            </RunsLink>
          </span>
        ))}
    </span>
  );
}
