import type { SchemaVersion } from "@toolglass/core/api/schemas";
import { formatPercent, ratio } from "../../lib/format.ts";
import { valueLabel } from "../../lib/labels.ts";
import { useView } from "../../lib/view.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Ago, Rate } from "../../ui/numbers.tsx";
import { Panel } from "../../ui/panel.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { failedFirstOn, versionKey, versionParams } from "./links.ts";
import { Trend, VersionName } from "./parts.tsx";

const MODEL_COLUMNS = 3;

function modelColumn(model: string): Column<SchemaVersion> {
  const tally = (row: SchemaVersion) => row.models.find((one) => one.model === model);
  const name = valueLabel("model", model);
  return {
    header: `Invalid on ${name.slice(name.indexOf("/") + 1)}`,
    hint: `Invalid first attempts on ${name}`,
    numeric: true,
    from: "lg",
    value: (row) => ratio(tally(row)?.failures, tally(row)?.total),
    cell: (row) => <Rate part={tally(row)?.failures} of={tally(row)?.total} to={failedFirstOn(row, model)} />,
  };
}

/** Every version of one schema, and who still uses it. */
export function Registry({ version, versions }: { version: SchemaVersion; versions: SchemaVersion[] }) {
  const { href } = useView();
  const models = new Set([version, ...versions].flatMap((one) => one.models.map(({ model }) => model)));
  const columns: Column<SchemaVersion>[] = [
    {
      header: "Version",
      value: (row) => row.version,
      cell: (row) => (
        <span className="flex items-center gap-1.5 font-medium">
          <VersionName version={row} />
          {versionKey(row) === versionKey(version) && <Badge tone="accent">Shown</Badge>}
        </span>
      ),
    },
    { header: "Services", grow: true, value: (row) => row.services.join(", ") },
    { header: "Traffic", numeric: true, value: (row) => row.share, cell: (row) => formatPercent(row.share) },
    {
      header: "First seen",
      numeric: true,
      from: "sm",
      value: (row) => row.firstSeen,
      cell: (row) => <Ago time={row.firstSeen} />,
    },
    { header: "Last seen", numeric: true, value: (row) => row.lastSeen, cell: (row) => <Ago time={row.lastSeen} /> },
    ...[...models].slice(0, MODEL_COLUMNS).map(modelColumn),
    { header: "Since last version", from: "md", cell: (row) => <Trend version={row} /> },
  ];
  return (
    <Panel title="All versions" hint="Those used in this range, newest first">
      <Table
        main
        rows={versions}
        columns={columns}
        rowKey={versionKey}
        rowHref={(row) => href("/schema", versionParams(row))}
        pageSize={8}
      />
    </Panel>
  );
}
