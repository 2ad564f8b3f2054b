import type { SchemaVersion } from "@toolglass/core/api/schemas";
import { sum } from "@toolglass/core/sum";
import { all, useRows } from "../../lib/data.ts";
import { humanize, termOf } from "../../lib/labels.ts";
import { stepFor } from "../../lib/range.ts";
import { fillBuckets } from "../../lib/series.ts";
import { useView } from "../../lib/view.tsx";
import { Swatch } from "../../ui/badge.tsx";
import { Amount, Rate } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { CHART_HEIGHT, TimeChart } from "../../ui/time-chart.tsx";
import { attemptsOf } from "./links.ts";

const SHOWN_REASONS = 5;
const NOT_ITS_FAULT = ["provider_error", "error"];

/** Attempts by the layer at which they failed, with the reasons of semantic failures, and what was done in the end. */
export function OutcomesPanel({ version: { filter, attempts } }: { version: SchemaVersion }) {
  const { range } = useView();
  const step = stepFor(range, 40);
  const semantic = { ...filter, outcome: "semantic_failure" };
  const query = all(
    useRows({ source: "attempts", by: ["outcome"], measures: ["attempts"], step, ...filter }),
    useRows({ source: "attempts", by: ["reason"], measures: ["attempts"], limit: SHOWN_REASONS, ...semantic }),
    useRows({ source: "attempts", by: ["action"], measures: ["attempts"], ...filter }),
  );
  return (
    <Panel title="Attempts" hint="By the layer at which they failed">
      <Loaded query={query} height={CHART_HEIGHT + 120}>
        {([timed, reasons, actions]) => {
          const outcomes = [...new Set(timed.map((row) => row.outcome))]
            .map((outcome) => ({ outcome, ...termOf(outcome), rows: timed.filter((row) => row.outcome === outcome) }))
            .map((group) => ({ ...group, total: sum(group.rows, (row) => row.attempts) }))
            .sort(
              (one, other) => Number(one.outcome === "ok") - Number(other.outcome === "ok") || other.total - one.total,
            );
          const series = outcomes.map(({ outcome, label, fill, rows }) => ({
            label,
            color: fill,
            values: fillBuckets(rows, range, step, (row) => row.attempts),
            to: attemptsOf({ ...filter, outcome }),
          }));
          const taken = actions.filter((row) => row.action);
          return (
            <>
              <TimeChart label="Attempts by outcome" series={series} step={step} />
              <ul className="divide-y border-t">
                {outcomes.map(({ outcome, label, fill, total }) => (
                  <li key={outcome} className="px-4 py-2">
                    <p className="flex items-center gap-1.5">
                      <Swatch color={fill} /> {label}
                      <span className="flex-1 text-muted text-xs">
                        {NOT_ITS_FAULT.includes(outcome) && "not held against the schema"}
                      </span>
                      <Rate part={total} of={attempts} to={attemptsOf({ ...filter, outcome })} />
                    </p>
                    {outcome === semantic.outcome &&
                      reasons.map(({ reason, attempts }) => (
                        <p key={reason} className="flex justify-between gap-3 pl-3.5 text-soft text-xs">
                          <span className="wrap-anywhere">{reason || "No reason given"}</span>
                          <Amount value={attempts} to={attemptsOf({ ...semantic, reason })} />
                        </p>
                      ))}
                  </li>
                ))}
                {taken.length > 0 && (
                  <li className="flex flex-wrap gap-x-4 px-4 py-2">
                    <span className="flex-1 text-muted">Final actions</span>
                    {taken.map(({ action, attempts }) => (
                      <span key={action}>
                        {humanize(action)} <Amount value={attempts} to={attemptsOf({ ...filter, action })} />
                      </span>
                    ))}
                  </li>
                )}
              </ul>
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
