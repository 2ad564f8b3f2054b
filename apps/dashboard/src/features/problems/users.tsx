import type { Problem } from "@toolglass/core/api/problems";
import { MAX_LIMIT } from "@toolglass/core/api/route";
import { useRows } from "../../lib/data.ts";
import { formatCount } from "../../lib/format.ts";
import { iso } from "../../lib/range.ts";
import { useView } from "../../lib/view.tsx";
import { Ago, Amount } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { Table } from "../../ui/table.tsx";
import { runsOf } from "./parts.tsx";

/** Who was hit, to look up or to export and write to. */
export function Users({ problem }: { problem: Problem }) {
  const { runsHref } = useView();
  const query = useRows({
    source: "findings",
    problem: problem.id,
    by: ["user"],
    measures: ["runs", "lastSeen"],
    limit: MAX_LIMIT,
  });
  const theirRuns = ({ user }: { user: string }) => ({ ...runsOf(problem), user });
  const among = query.data?.length === MAX_LIMIT ? `Only the top ${formatCount(MAX_LIMIT)}` : "Most runs first";
  return (
    <div id="users" className="scroll-mt-16">
      <Panel title="Who it hit" hint={among}>
        <Loaded query={query} height={212}>
          {(rows) => (
            <Table
              rows={rows.filter(({ user }) => user)}
              pageSize={5}
              rowKey={(row) => row.user}
              rowHref={(row) => runsHref(theirRuns(row))}
              columns={[
                { header: "User", grow: true, value: (row) => row.user },
                {
                  header: "Runs",
                  numeric: true,
                  value: (row) => row.runs,
                  cell: (row) => <Amount value={row.runs} to={theirRuns(row)} />,
                },
                {
                  header: "Last hit",
                  numeric: true,
                  value: (row) => row.lastSeen && iso(row.lastSeen),
                  cell: (row) => <Ago time={row.lastSeen} />,
                },
              ]}
            />
          )}
        </Loaded>
      </Panel>
    </div>
  );
}
