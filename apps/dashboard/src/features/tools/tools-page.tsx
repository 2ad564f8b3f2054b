import { MAX_LIMIT } from "@toolglass/core/api/route";
import { useQueryState } from "nuqs";
import { useView } from "../../lib/view.tsx";
import { Page } from "../../shell/page.tsx";
import { Empty, NothingMatches } from "../../ui/empty.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { Table } from "../../ui/table.tsx";
import { Board } from "../dashboards/board.tsx";
import { TOOLS_BOARD } from "../dashboards/built-in.ts";
import { BlindSpots } from "../telemetry/blind-spots.tsx";
import { useToolColumns, useTools } from "./columns.tsx";

function ToolTable() {
  const { toolHref } = useView();
  const [typed, setTyped] = useQueryState("q", { defaultValue: "" });
  const tools = useTools();
  const columns = Object.values(useToolColumns());
  const search = (
    <input
      type="search"
      aria-label="Find a tool"
      placeholder="Find a tool"
      className="field w-40"
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
  return (
    <Panel title="All tools" hint="Most failures first" actions={search}>
      <Loaded query={tools} height={320}>
        {(data) => (
          <Table
            main
            rows={data.tools
              .filter(({ name }) => name.toLowerCase().includes(typed.trim().toLowerCase()))
              .sort((a, b) => b.failures - a.failures)}
            columns={columns}
            rowKey={(tool) => tool.name}
            rowHref={(tool) => toolHref(tool.name)}
            limit={MAX_LIMIT}
            empty={
              data.tools.length ? <Empty title="No tool has that in its name" /> : <NothingMatches what="tool calls" />
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function ToolsPage() {
  return (
    <Page title="Tools">
      <BlindSpots of={["withResult", "withSchema", "unlinked"]} />
      <Board dashboard={TOOLS_BOARD} />
      <ToolTable />
    </Page>
  );
}
