import { MAX_LIMIT } from "@toolglass/core/api/route";
import { RANKINGS, type Ranking, type SchemaVersion, schemasRoute } from "@toolglass/core/api/schemas";
import { SCHEMA_KINDS } from "@toolglass/core/outcomes";
import { Braces, Wrench } from "lucide-react";
import { parseAsStringLiteral, useQueryStates } from "nuqs";
import { useScoped } from "../../lib/data.ts";
import { DASH, ratio } from "../../lib/format.ts";
import { useView } from "../../lib/view.tsx";
import { NothingMatches } from "../../ui/empty.tsx";
import { Link, RunsLink } from "../../ui/link.tsx";
import { Segments } from "../../ui/menu.tsx";
import { Amount, Rate } from "../../ui/numbers.tsx";
import { Loaded, Panel } from "../../ui/panel.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Diagnosis } from "./diagnosis.tsx";
import { attemptsOf, versionKey, versionParams, violationsOf } from "./links.ts";
import { IntervalBar, Trend, VersionName } from "./parts.tsx";
import { fieldName } from "./wording.ts";

const PARAMS = {
  rank: parseAsStringLiteral(RANKINGS).withDefault("retries"),
  kind: parseAsStringLiteral(["all", ...SCHEMA_KINDS]).withDefault("all"),
};
const RANKS: Record<Ranking, string> = {
  retries: "Retries",
  retryRate: "Retry rate",
  finalFailures: "Ended invalid",
  wastedCostUsd: "Wasted cost",
};
const KINDS = [
  ["all", "All"],
  ["output", "Outputs"],
  ["tool", "Tools"],
] as const;

const amount = (header: string, measure: "retries" | "finalFailures" | "wastedCostUsd"): Column<SchemaVersion> => ({
  header,
  numeric: true,
  value: (row) => row[measure],
  cell: (row) => (
    <Amount
      value={row[measure]}
      unit={measure === "wastedCostUsd" ? "usd" : "count"}
      to={attemptsOf(row.filter, measure)}
    />
  ),
});

const COLUMNS: Column<SchemaVersion>[] = [
  {
    header: "Schema",
    value: (row) => row.schemaId,
    cell: (row) => (
      <span className="flex items-center gap-2">
        <span title={row.kind === "tool" ? "A tool's arguments" : "A structured output"} className="text-muted">
          {row.kind === "tool" ? <Wrench /> : <Braces />}
        </span>
        <span title={row.schemaId} className="max-w-32 truncate font-medium sm:max-w-40 2xl:max-w-72">
          {row.schemaId}
        </span>
        <span className="text-muted">
          <VersionName version={row} />
        </span>
      </span>
    ),
  },
  { header: "Version", value: (row) => row.version, exportOnly: true },
  { header: "Services", value: (row) => row.services.join(", "), exportOnly: true },
  { header: "Kind", value: (row) => row.kind, exportOnly: true },
  {
    ...amount("Retries", "retries"),
    hint: "After an invalid reply or invalid arguments. A provider's errors do not count",
  },
  {
    header: "Retry rate",
    hint: "Decisions that needed a retry, with the 95% interval. Ranked by its low end",
    numeric: true,
    from: "sm",
    value: (row) => row.retryRate?.low ?? null,
    cell: (row) => (
      <span className="inline-flex items-center gap-2">
        <Rate part={row.retried} of={row.decisions} to={attemptsOf(row.filter, "retried")} />
        <IntervalBar estimate={row.retryRate} />
      </span>
    ),
  },
  {
    header: "First try",
    hint: "First attempts that were valid. An invalid call that ran anyway lowers this, and causes no retry",
    numeric: true,
    from: "xl",
    value: (row) => ratio(row.firstTryPasses, row.judged),
    cell: (row) => (
      <Amount
        value={ratio(row.firstTryPasses, row.judged)}
        unit="ratio"
        to={attemptsOf(row.filter, "firstTryPasses")}
      />
    ),
  },
  { ...amount("Ended invalid", "finalFailures"), from: "md", hint: "Decisions whose last attempt was invalid" },
  { ...amount("Wasted", "wastedCostUsd"), from: "sm", hint: "The cost of invalid attempts" },
  {
    header: "Trend",
    hint: "The change in invalid first attempts since the version before, on the same models",
    from: "md",
    value: (row) => row.previous?.verdict ?? null,
    cell: (row) => <Trend version={row} />,
  },
  {
    header: "Most broken field",
    grow: true,
    from: "lg",
    value: ({ fields: [top] }) => (top ? `${fieldName(top.path)} ${top.keyword}` : null),
    cell: ({ fields: [top], filter }) =>
      top ? (
        <RunsLink to={violationsOf({ ...filter, field: top.path, keyword: top.keyword })}>
          <code>{fieldName(top.path)}</code> <span className="text-muted text-xs">{top.keyword}</span>
        </RunsLink>
      ) : (
        <span className="text-muted">{DASH}</span>
      ),
  },
];

export function SchemaRanking() {
  const { href } = useView();
  const [{ rank, kind }, set] = useQueryStates(PARAMS, { history: "push" });
  const query = useScoped(schemasRoute, { rank, kind: kind === "all" ? undefined : kind, limit: MAX_LIMIT });
  const top = query.data?.versions[0];
  const actions = (
    <>
      <Segments label="Show" options={KINDS} value={kind} onChange={(kind) => set({ kind })} />
      <Segments
        label="Rank by"
        options={RANKINGS.map((name) => [name, RANKS[name]])}
        value={rank}
        onChange={(rank) => set({ rank })}
      />
    </>
  );
  const empty = (
    <NothingMatches what="schemas">
      <Link className="link" href={href("/telemetry")}>
        See whether your telemetry carries them
      </Link>
    </NothingMatches>
  );
  return (
    <>
      {top && top.firstTryPasses < top.judged && <Diagnosis version={top} href={href("/schema", versionParams(top))} />}
      <Panel title="Versions" hint="Output schemas and tools' argument schemas, as found in traffic" actions={actions}>
        <Loaded query={query} height={480}>
          {({ versions }) => (
            <Table
              key={rank}
              main
              rows={versions}
              columns={COLUMNS}
              rowKey={versionKey}
              rowHref={(row) => href("/schema", versionParams(row))}
              pageSize={15}
              empty={empty}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
