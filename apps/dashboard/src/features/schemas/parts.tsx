import type { Estimate, SchemaVersion } from "@toolglass/core/api/schemas";
import { DASH, formatPercent, formatPoints } from "../../lib/format.ts";
import { Badge } from "../../ui/badge.tsx";
import { intervalText, shiftText, VERDICTS, versionName } from "./wording.ts";

export function VersionName({ version }: { version: SchemaVersion }) {
  return (
    <span className="inline-flex items-center gap-1.5">
      <code title={version.version} className="max-w-40 truncate">
        {versionName(version.version)}
      </code>
      {version.contentChanged && (
        <Badge tone="warn" title="This declared version was seen with more than one content">
          Content changed
        </Badge>
      )}
      {version.perRequestEnum && (
        <Badge title="Many schemas that differ only in an enum's members">Per-request enum</Badge>
      )}
    </span>
  );
}

/** Against the version before, on the same models. */
export function Trend({ version: { previous } }: { version: SchemaVersion }) {
  if (!previous) return <span className="text-muted">{DASH}</span>;
  const { label, tone } = VERDICTS[previous.verdict];
  const clear = previous.verdict === "worse" || previous.verdict === "better";
  return (
    <Badge tone={tone} title={`Against ${versionName(previous.version)}. ${shiftText(previous)}`}>
      {label} {clear && formatPoints(previous.adjusted?.value)}
    </Badge>
  );
}

/** A rate's interval on a scale from 0 to 100%. A wide bar is a small sample. */
export function IntervalBar({ estimate }: { estimate: Estimate }) {
  if (!estimate) return null;
  const at = (rate: number) => `${rate * 100}%`;
  const label = `${formatPercent(estimate.value)}, 95% interval ${intervalText(estimate)}`;
  return (
    <svg role="img" className="inline-block h-3 w-12 overflow-visible align-middle">
      <title>{label}</title>
      <rect y="5" width="100%" height="2" fill="var(--color-line)" />
      <rect
        x={at(estimate.low)}
        y="3"
        width={at(estimate.high - estimate.low)}
        height="6"
        rx="1"
        fill="var(--color-fill-calm)"
      />
      {estimate.value > 0 && <circle cx={at(estimate.value)} cy="6" r="2.5" fill="var(--color-fill-bad)" />}
    </svg>
  );
}
