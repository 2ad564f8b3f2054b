import type { OutputOf } from "@toolglass/core/api/route";
import { MAX_LIMIT } from "@toolglass/core/api/route";
import { toolsRoute } from "@toolglass/core/api/summaries";
import { groupBy } from "@toolglass/core/group-by";
import type { TOOL_FAILURES } from "@toolglass/core/outcomes";
import { useRows, useScoped } from "../../lib/data.ts";
import { ratio } from "../../lib/format.ts";
import { termOf } from "../../lib/labels.ts";
import { stepFor } from "../../lib/range.ts";
import { fillBuckets } from "../../lib/series.ts";
import type { RunsTarget } from "../../lib/url.ts";
import { useView } from "../../lib/view.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Amount, Change, NotVisible, Rate } from "../../ui/numbers.tsx";
import { Sparkline } from "../../ui/sparkline.tsx";
import type { Column } from "../../ui/table.tsx";

export type Tool = OutputOf<typeof toolsRoute>["tools"][number];

export const useTools = (previous = false) => useScoped(toolsRoute, { limit: MAX_LIMIT }, { previous });

const TREND_POINTS = 28;
const TRENDED_TOOLS = 100;
const callsOf = (tool: Tool, measure: string): RunsTarget => ({ source: "toolCalls", measure, tool: tool.name });
const failureRate = (tool: Tool | undefined) => ratio(tool?.failures, tool?.rated);

/** The columns of a table of tools, by name. */
export function useToolColumns() {
  const { range } = useView();
  const step = stepFor(range, TREND_POINTS);
  const before = new Map(useTools(true).data?.tools.map((tool) => [tool.name, tool]));
  const buckets = useRows({
    source: "toolCalls",
    by: ["tool"],
    measures: ["failures", "calls"],
    orderBy: "calls",
    step,
    limit: TRENDED_TOOLS,
  });
  const trends = groupBy(buckets.data ?? [], (row) => row.tool);
  const checks = useRows({ source: "toolCalls", by: ["tool"], measures: ["calls", "withSchema"], limit: MAX_LIMIT });
  const unchecked = new Set(checks.data?.filter((row) => !row.withSchema).map((row) => row.tool));

  const outcome = (name: (typeof TOOL_FAILURES)[number], header: string): Column<Tool> => {
    const hidden = (tool: Tool) =>
      name === "invalid_arguments" && !tool.outcomes[name] && unchecked.has(tool.name) && !tool.outcomes.unknown_tool;
    return {
      header,
      hint: termOf(name).label,
      numeric: true,
      from: "md",
      exportOnly: name === "unknown_tool",
      value: (tool) => (hidden(tool) ? null : tool.outcomes[name]),
      cell: (tool) =>
        hidden(tool) ? (
          <NotVisible why="No call could be checked against a schema" />
        ) : (
          <Amount value={tool.outcomes[name]} to={{ ...callsOf(tool, "calls"), outcome: name }} />
        ),
    };
  };
  const latency = (header: string, measure: "p50Ms" | "p95Ms"): Column<Tool> => ({
    header,
    numeric: true,
    from: "lg",
    value: (tool) => tool[measure],
    cell: (tool) => <Amount value={tool[measure]} unit="ms" to={callsOf(tool, "timed")} />,
  });
  const count = (header: string, measure: "calls" | "retries"): Column<Tool> => ({
    header,
    numeric: true,
    from: "sm",
    value: (tool) => tool[measure],
    cell: (tool) => <Amount value={tool[measure]} to={callsOf(tool, measure)} />,
  });
  const rate = (
    header: string,
    part: "failures" | "rescued" | "empty",
    base: "rated" | "rescuable" | "withResult",
  ): Column<Tool> => ({
    header,
    numeric: true,
    value: (tool) => ratio(tool[part], tool[base]),
    cell: (tool) =>
      tool[base] || base === "rescuable" || tool.outcomes.unknown_tool === tool.calls ? (
        <Rate part={tool[part]} of={tool[base]} to={callsOf(tool, part)} />
      ) : (
        <NotVisible why="No result of this tool was sent" />
      ),
  });

  return {
    name: {
      header: "Tool",
      grow: true,
      value: (tool) => tool.name,
      cell: (tool) => (
        <>
          <code className="mr-2 font-medium">{tool.name}</code>
          {tool.outcomes.unknown_tool === tool.calls && <Badge tone="bad">Invented</Badge>}
        </>
      ),
    },
    trend: {
      header: "Trend",
      hint: "Failed calls in red, over all calls",
      from: "sm",
      cell(tool) {
        const rows = trends.get(tool.name);
        const of = (measure: "failures" | "calls") => fillBuckets(rows ?? [], range, step, (row) => row[measure]);
        return rows ? (
          <Sparkline label={`Failures of ${tool.name}`} values={of("failures")} totals={of("calls")} />
        ) : (
          <span className="block w-24" />
        );
      },
    },
    calls: count("Calls", "calls"),
    failureRate: rate("Failure rate", "failures", "rated"),
    change: {
      header: "Change",
      hint: "Of the failure rate, against the previous period",
      numeric: true,
      from: "sm",
      value(tool) {
        const [now, earlier] = [failureRate(tool), failureRate(before.get(tool.name))];
        return now === null || earlier === null ? null : now - earlier;
      },
      cell: (tool) => (
        <Change
          now={failureRate(tool)}
          before={failureRate(before.get(tool.name))}
          unit="ratio"
          worse="up"
          base={Math.min(tool.rated, before.get(tool.name)?.rated ?? 0)}
        />
      ),
    },
    errors: outcome("error", "Errors"),
    invalid: outcome("invalid_arguments", "Invalid"),
    invented: outcome("unknown_tool", "Invented"),
    retries: count("Retries", "retries"),
    rescued: { ...rate("Rescued", "rescued", "rescuable"), from: "lg", hint: "Failures whose retries ended well" },
    empty: { ...rate("Empty", "empty", "withResult"), from: "xl", hint: "Results with nothing in them" },
    p50: latency("p50", "p50Ms"),
    p95: latency("p95", "p95Ms"),
  } satisfies Record<string, Column<Tool>>;
}
