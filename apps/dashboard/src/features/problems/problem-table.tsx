import { ADVISORY_KINDS, type Problem } from "@toolglass/core/api/problems";
import { isOneOf } from "@toolglass/core/outcomes";
import type { ReactNode } from "react";
import { plural } from "../../lib/format.ts";
import { iso } from "../../lib/range.ts";
import { useView } from "../../lib/view.tsx";
import { TermBadge } from "../../ui/badge.tsx";
import { Ago, Amount } from "../../ui/numbers.tsx";
import { Sparkline } from "../../ui/sparkline.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { StateActions } from "./actions.tsx";
import { causeWords, MarkBadge, runsOf } from "./parts.tsx";

export const fillOf = ({ kind }: Problem): string =>
  isOneOf(ADVISORY_KINDS, kind) ? "var(--color-fill-warn)" : "var(--color-fill-bad)";

const COLUMNS: Column<Problem>[] = [
  {
    header: "Problem",
    grow: true,
    value: (problem) => `${problem.subject}: ${causeWords(problem)}`,
    cell: (problem) => (
      <span className="block py-1.5">
        <span className="flex items-center gap-x-1.5 max-sm:flex-wrap">
          <span className="truncate font-medium">{problem.subject}</span> <TermBadge term={problem.kind} />{" "}
          <MarkBadge problem={problem} />
        </span>
        <span className="block truncate text-muted text-xs">{causeWords(problem)}</span>
      </span>
    ),
  },
  {
    header: "Service",
    from: "xl",
    value: ({ services }) => services.join(", "),
    cell: ({ services }) => <span className="block max-w-36 truncate text-soft">{services.join(", ")}</span>,
  },
  {
    header: "Trend",
    from: "sm",
    cell: (problem) => (
      <Sparkline
        values={problem.trend}
        color={fillOf(problem)}
        label={`${plural(problem.findings, "finding")} over time`}
      />
    ),
  },
  {
    header: "Runs",
    numeric: true,
    value: ({ runs }) => runs,
    cell: (row) => <Amount value={row.runs} to={runsOf(row)} />,
  },
  {
    header: "Ended badly",
    hint: "Of its runs, those that failed or were degraded",
    numeric: true,
    from: "lg",
    value: ({ troubledRuns }) => troubledRuns,
    cell: (row) => <Amount value={row.troubledRuns} to={{ ...runsOf(row), status: ["failed", "degraded"] }} />,
  },
  {
    header: "Users",
    numeric: true,
    from: "md",
    value: ({ users }) => users,
    cell: ({ users }) => <Amount value={users} />,
  },
  {
    header: "Wasted",
    hint: "Paid for the replies that failed, or that proposed the calls that did",
    numeric: true,
    from: "lg",
    value: ({ wastedCostUsd }) => wastedCostUsd,
    cell: ({ wastedCostUsd }) => <Amount value={wastedCostUsd} unit="usd" />,
  },
  {
    header: "First seen",
    numeric: true,
    from: "md",
    value: (row) => iso(row.firstSeen),
    cell: (row) => <Ago time={row.firstSeen} />,
  },
  {
    header: "Last seen",
    numeric: true,
    from: "sm",
    value: (row) => iso(row.lastSeen),
    cell: (row) => <Ago time={row.lastSeen} />,
  },
  { header: "Kind", exportOnly: true, value: ({ kind }) => kind },
  { header: "Mark", exportOnly: true, value: ({ mark }) => mark },
  { header: "Id", exportOnly: true, value: ({ id }) => id },
];

const ACTIONS: Column<Problem> = {
  header: "Triage",
  from: "md",
  cell: (row) => <StateActions problem={row} compact />,
};

interface ProblemTableProps {
  problems: readonly Problem[];
  empty: ReactNode;
  withActions?: boolean;
  limit?: number;
}

export function ProblemTable({ problems, withActions, ...rest }: ProblemTableProps) {
  const { href } = useView();
  return (
    <Table
      main
      rows={problems}
      columns={withActions ? [...COLUMNS, ACTIONS] : COLUMNS}
      rowKey={({ id }) => id}
      rowHref={({ id }) => href("/problem", { id })}
      {...rest}
    />
  );
}
