import type { PanelSpec } from "@toolglass/core/api/dashboards";
import type { Dimension } from "@toolglass/core/measures";
import { dimensionLabel, valueLabel } from "../../lib/labels.ts";
import { useView } from "../../lib/view.tsx";
import { Amount, Rate } from "../../ui/numbers.tsx";
import { Loaded } from "../../ui/panel.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { EmptyPanel } from "./empty-panel.tsx";
import { type AnyRow, infoOf, numberIn, runsOf, usePanelRows } from "./measure.ts";

export function TablePanel({ panel, by }: { panel: PanelSpec; by: Dimension }) {
  const { runsHref } = useView();
  const { source, measures, filters, limit = 100 } = panel;
  const query = usePanelRows(panel, { limit });
  const group = (row: AnyRow) => String(row[by]);

  const measureColumn = (measure: string): Column<AnyRow> => {
    const { label, unit, of } = infoOf(source, measure);
    return {
      header: label,
      numeric: true,
      value: (row) => numberIn(row, measure),
      cell(row) {
        const to = runsOf(panel, measure, group(row));
        if (!of) return <Amount value={numberIn(row, measure)} unit={unit} to={to} />;
        return <Rate part={numberIn(row, of[0])} of={numberIn(row, of[1])} unit={infoOf(source, of[0]).unit} to={to} />;
      },
    };
  };
  const name: Column<AnyRow> = {
    header: dimensionLabel(by),
    grow: true,
    value: group,
    cell: (row) => valueLabel(by, group(row)),
  };

  return (
    <Loaded query={query}>
      {(rows) => (
        <Table
          rows={rows}
          columns={[name, ...measures.map(measureColumn)]}
          rowKey={group}
          rowHref={(row) => runsHref({ source, ...filters, [by]: group(row) })}
          pageSize={12}
          limit={limit}
          empty={<EmptyPanel panel={panel} />}
        />
      )}
    </Loaded>
  );
}
