import { UNDECLARED } from "@toolglass/core/measures";
import { all, useRows, useTotals } from "../../lib/data.ts";
import { useView } from "../../lib/view.tsx";
import { Badge, TermBadge } from "../../ui/badge.tsx";
import { NothingFailed, NothingVisible } from "../../ui/empty.tsx";
import { Ago, Amount } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { Table } from "../../ui/table.tsx";
import { causeWords } from "../problems/parts.tsx";

const useChecked = (tool: string) =>
  useTotals({ source: "toolCalls", tool, measures: ["calls", "rated", "withSchema"] });

export function Causes({ tool }: { tool: string }) {
  const { href } = useView();
  const causes = useRows({
    source: "findings",
    subject: tool,
    by: ["finding", "cause", "problem"],
    measures: ["findings", "firstSeen", "lastSeen"],
  });
  const runsOf = ({ problem }: { problem: string }) =>
    ({ source: "findings", measure: "findings", subject: tool, problem }) as const;
  return (
    <Panel title="What goes wrong" hint="Grouped by cause, with ids and numbers masked">
      <Loaded query={all(causes, useChecked(tool))}>
        {([rows, { calls, rated }]) => (
          <Table
            main
            rows={rows}
            pageSize={8}
            rowKey={(row) => row.problem}
            rowHref={(row) => href("/problem", { id: row.problem })}
            columns={[
              { header: "Kind", value: (row) => row.finding, cell: (row) => <TermBadge term={row.finding} /> },
              { header: "Cause", grow: true, value: (row) => causeWords({ kind: row.finding, cause: row.cause }) },
              {
                header: "Count",
                numeric: true,
                value: (row) => row.findings,
                cell: (row) => <Amount value={row.findings} to={runsOf(row)} />,
              },
              {
                header: "First in range",
                numeric: true,
                from: "md",
                value: (row) => row.firstSeen,
                cell: (row) => <Ago time={row.firstSeen} />,
              },
              {
                header: "Last seen",
                numeric: true,
                from: "sm",
                value: (row) => row.lastSeen,
                cell: (row) => <Ago time={row.lastSeen} />,
              },
            ]}
            empty={
              calls && !rated ? (
                <NothingVisible>No outcome of this tool was sent.</NothingVisible>
              ) : (
                <NothingFailed title="Nothing went wrong" checked={rated} noun="call" />
              )
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function BadFields({ tool }: { tool: string }) {
  const { runsHref } = useView();
  const filter = { source: "violations", kind: "tool", schemaId: tool } as const;
  const fields = useRows({ ...filter, by: ["field", "keyword"], measures: ["violations"] });
  const values = useRows({ ...filter, by: ["field", "keyword", "value"], measures: ["violations"], limit: 300 });
  type Field = { field: string; keyword: string };
  const runsOf = ({ field, keyword }: Field) => ({ ...filter, measure: "violations", field, keyword });
  const sent = ({ field, keyword }: Field) =>
    values.data
      ?.filter((row) => row.field === field && row.keyword === keyword && row.value)
      .slice(0, 4)
      .map((row) => row.value)
      .join(", ");
  return (
    <Panel title="Bad fields">
      <Loaded query={all(fields, useChecked(tool))}>
        {([rows, { calls, withSchema }]) => (
          <Table
            rows={rows}
            pageSize={8}
            rowKey={(row) => `${row.field} ${row.keyword}`}
            rowHref={(row) => runsHref(runsOf(row))}
            columns={[
              {
                header: "Field",
                value: (row) => row.field,
                cell: (row) => <code>{row.field || "(all arguments)"}</code>,
              },
              {
                header: "Rule",
                value: (row) => row.keyword,
                cell: (row) => <Badge tone={row.keyword === UNDECLARED ? "warn" : "bad"}>{row.keyword}</Badge>,
              },
              {
                header: "Sent",
                grow: true,
                from: "sm",
                value: sent,
                cell: (row) => <code className="text-soft">{sent(row)}</code>,
              },
              {
                header: "Count",
                numeric: true,
                value: (row) => row.violations,
                cell: (row) => <Amount value={row.violations} to={runsOf(row)} />,
              },
            ]}
            empty={
              calls && !withSchema ? (
                <NothingVisible>No call could be checked against a schema.</NothingVisible>
              ) : (
                <NothingFailed title="Every argument fit the schema" checked={withSchema} noun="call" />
              )
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
