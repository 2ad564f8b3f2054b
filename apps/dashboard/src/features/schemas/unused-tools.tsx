import type { OutputOf } from "@toolglass/core/api/route";
import { unusedToolsRoute } from "@toolglass/core/api/schemas";
import { sum } from "@toolglass/core/sum";
import { useScoped } from "../../lib/data.ts";
import { formatCount } from "../../lib/format.ts";
import { Empty } from "../../ui/empty.tsx";
import { Amount } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { type Column, Table } from "../../ui/table.tsx";

type Tool = OutputOf<typeof unusedToolsRoute>["tools"][number];

const COLUMNS: Column<Tool>[] = [
  { header: "Tool", grow: true, value: (tool) => tool.name },
  { header: "Service", from: "sm", value: (tool) => tool.service },
  {
    header: "Offered",
    hint: "Model calls that carried it",
    numeric: true,
    value: (tool) => tool.offers,
    cell: (tool) => <Amount value={tool.offers} />,
  },
  {
    header: "Tokens",
    hint: "Input tokens that its definition took, at four characters each",
    numeric: true,
    value: (tool) => tool.tokens,
    cell: (tool) => `≈ ${formatCount(tool.tokens)}`,
  },
];

export function UnusedTools() {
  const query = useScoped(unusedToolsRoute, {});
  const tokens = sum(query.data?.tools ?? [], (tool) => tool.tokens);
  return (
    <Panel title="Offered and never used" hint={tokens > 0 && `About ${formatCount(tokens)} input tokens`}>
      <Loaded query={query} height={240}>
        {({ tools }) => (
          <Table
            rows={tools}
            columns={COLUMNS}
            rowKey={({ service, name }) => JSON.stringify([service, name])}
            pageSize={8}
            empty={<Empty title="No unused tool among the definitions seen" />}
          />
        )}
      </Loaded>
    </Panel>
  );
}
