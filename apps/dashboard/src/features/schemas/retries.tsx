import { MAX_LIMIT } from "@toolglass/core/api/route";
import type { SchemaVersion } from "@toolglass/core/api/schemas";
import type { Row } from "@toolglass/core/measures";
import { sum } from "@toolglass/core/sum";
import { TriangleAlert } from "lucide-react";
import { useRows } from "../../lib/data.ts";
import { formatCount } from "../../lib/format.ts";
import { termOf } from "../../lib/labels.ts";
import type { DimensionFilters } from "../../lib/url.ts";
import { NothingFailed } from "../../ui/empty.tsx";
import { RunsLink } from "../../ui/link.tsx";
import { Rate } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { attemptsOf } from "./links.ts";

const BY = ["kind", "after", "number", "changed", "action"] as const;
type RetryRow = Row<(typeof BY)[number], "attempts" | "succeeded">;

const KINDS = { output: "Decisions", tool: "Tool calls" };
const CUTS = [
  { dimension: "after", title: "By what went wrong", label: (value: string) => termOf(value).label },
  {
    dimension: "number",
    title: "By attempt",
    label: (value: string) => `Attempt ${value}${value === "5" ? " or later" : ""}`,
  },
  {
    dimension: "changed",
    title: "By what was sent",
    label: (value: string) => (value === "same" ? "The same again" : "Something else"),
  },
] as const;

function Worked({ rows, filter }: { rows: RetryRow[]; filter: DimensionFilters }) {
  const matching = rows.filter((row) => BY.every((name) => (filter[name] ?? row[name]) === row[name]));
  const after = [...new Set(matching.map((row) => row.after))];
  return (
    <Rate
      part={sum(matching, (row) => row.succeeded)}
      of={sum(matching, (row) => row.attempts)}
      to={attemptsOf({ ...filter, after }, "succeeded")}
    />
  );
}

function SemanticWarning({ rows, filter }: { rows: RetryRow[]; filter: DimensionFilters }) {
  const after = "semantic_failure";
  const overturned = rows.filter((row) => row.after === after && row.succeeded);
  if (overturned.length === 0) return null;
  const executed = sum(overturned, (row) => (row.action === "executed" ? row.succeeded : 0));
  return (
    <p className="flex gap-2 border-t bg-warn-wash px-4 py-2 text-warn text-xs">
      <TriangleAlert className="mt-0.5" />
      <span>
        Asking again until a business check passes can turn a right refusal into a wrong action.{" "}
        <RunsLink to={attemptsOf({ ...filter, after }, "succeeded")}>
          <span className="font-semibold underline">
            {formatCount(sum(overturned, (row) => row.succeeded))} passed on such a retry
          </span>
        </RunsLink>
        {executed > 0 && `, and ${formatCount(executed)} of those were executed`}.
      </span>
    </p>
  );
}

/** How often a retry worked: for one version, or for all. */
export function RetryPanel({ filter }: { filter?: SchemaVersion["filter"] }) {
  const query = useRows({
    source: "attempts",
    by: BY,
    measures: ["attempts", "succeeded"],
    limit: MAX_LIMIT,
    ...filter,
  });
  return (
    <Panel title="Did retrying help?" hint="Retries that went well">
      <Loaded query={query} height={240}>
        {(all) => {
          const rows = all.filter((row) => row.after);
          if (rows.length === 0)
            return (
              <NothingFailed title="Nothing was retried" checked={sum(all, (row) => row.attempts)} noun="attempt" />
            );
          const kinds = Object.entries(KINDS).filter(([kind]) => rows.some((row) => row.kind === kind));
          return (
            <>
              <div className="overflow-x-auto">
                <table className="w-full whitespace-nowrap">
                  {CUTS.map(({ dimension, title, label }) => {
                    const values = [...new Set(rows.map((row) => row[dimension]))].filter(Boolean).sort();
                    return (
                      <tbody key={dimension} hidden={values.length === 0} className="not-first:border-t">
                        <tr className="h-8 text-muted text-xs *:px-4 *:font-medium">
                          <th className="w-full text-left">{title}</th>
                          {kinds.map(([kind, name]) => (
                            <th key={kind} className="text-right">
                              {name}
                            </th>
                          ))}
                        </tr>
                        {values.map((value) => (
                          <tr key={value} className="*:px-4 *:pb-1.5">
                            <td>{label(value)}</td>
                            {kinds.map(([kind]) => (
                              <td key={kind} className="text-right">
                                <Worked rows={rows} filter={{ ...filter, kind, [dimension]: value }} />
                              </td>
                            ))}
                          </tr>
                        ))}
                      </tbody>
                    );
                  })}
                </table>
              </div>
              <SemanticWarning rows={rows} filter={{ ...filter }} />
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
