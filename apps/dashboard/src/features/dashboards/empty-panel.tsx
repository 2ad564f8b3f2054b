import type { PanelSpec } from "@toolglass/core/api/dashboards";
import { isOneOf, TOOL_FAILURES } from "@toolglass/core/outcomes";
import { useTotals } from "../../lib/data.ts";
import { NothingFailed, NothingMatches } from "../../ui/empty.tsx";
import { Loaded } from "../../ui/panel.tsx";

function NoSuchOutcome({ filters }: Pick<PanelSpec, "filters">) {
  const checked = useTotals({ source: "toolCalls", measures: ["rated"], ...filters, outcome: undefined });
  return (
    <Loaded query={checked}>
      {({ rated }) => <NothingFailed title="None in this range" checked={rated} noun="tool call" />}
    </Loaded>
  );
}

/** A panel of failed calls that has no rows is good news; any other has nothing to show. */
export function EmptyPanel({ panel: { source, filters } }: { panel: PanelSpec }) {
  const ofFailures = source === "toolCalls" && filters?.outcome?.every((outcome) => isOneOf(TOOL_FAILURES, outcome));
  return ofFailures ? <NoSuchOutcome filters={filters} /> : <NothingMatches what="data" />;
}
