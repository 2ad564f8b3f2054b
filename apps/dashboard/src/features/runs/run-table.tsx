import type { RunSummary } from "@toolglass/core/api/runs";
import type { ReactNode } from "react";
import { formatCount } from "../../lib/format.ts";
import { iso } from "../../lib/range.ts";
import { useView } from "../../lib/view.tsx";
import { Badge, TermBadge } from "../../ui/badge.tsx";
import { Ago, Amount } from "../../ui/numbers.tsx";
import { type Column, Table } from "../../ui/table.tsx";

export function RunStatus({ run }: { run: RunSummary }) {
  return (
    <span className="inline-flex gap-1 align-middle">
      <TermBadge term={run.status} />
      {run.inProgress && <Badge tone="accent">In progress</Badge>}
    </span>
  );
}

const soft = (text: string) => <span className="block max-w-40 truncate text-soft">{text}</span>;

const COLUMNS: Column<RunSummary>[] = [
  {
    header: "Run",
    grow: true,
    value: (run) => [run.name, run.headline].filter(Boolean).join(": "),
    cell: (run) => (
      <>
        <span className="mr-2 font-medium">{run.name || run.traceId}</span>{" "}
        <span className="text-muted max-sm:line-clamp-2 max-sm:whitespace-normal max-sm:text-xs">{run.headline}</span>
      </>
    ),
  },
  { header: "Status", value: (run) => run.status, cell: (run) => <RunStatus run={run} /> },
  { header: "Service", from: "lg", value: (run) => run.service, cell: (run) => soft(run.service) },
  { header: "Model", from: "xl", value: (run) => run.models.join(", "), cell: (run) => soft(run.models.join(", ")) },
  {
    header: "Tool calls",
    numeric: true,
    from: "md",
    value: (run) => run.toolCallCount,
    cell: (run) => formatCount(run.toolCallCount),
  },
  {
    header: "Duration",
    numeric: true,
    from: "md",
    value: (run) => run.durationMs,
    cell: (run) => <Amount value={run.durationMs} unit="ms" />,
  },
  {
    header: "Cost",
    numeric: true,
    from: "md",
    value: (run) => run.costUsd,
    cell: (run) => <Amount value={run.costUsd} unit="usd" />,
  },
  { header: "Started", numeric: true, value: (run) => iso(run.start), cell: (run) => <Ago time={run.start} /> },
  { header: "Trace", exportOnly: true, value: (run) => run.traceId },
  { header: "Session", exportOnly: true, value: (run) => run.session },
  { header: "User", exportOnly: true, value: (run) => run.user },
];

interface RunTableProps {
  runs: readonly RunSummary[];
  empty: ReactNode;
  /** A tool whose call each run should open on. */
  tool?: string | null;
}

export function RunTable({ runs, empty, tool }: RunTableProps) {
  const { href } = useView();
  return (
    <Table
      rows={runs}
      columns={COLUMNS}
      rowKey={(run) => run.traceId}
      rowHref={(run) => href("/run", { id: run.traceId, tool })}
      pageSize={runs.length}
      empty={empty}
    />
  );
}
