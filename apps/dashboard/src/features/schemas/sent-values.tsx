import { MAX_LIMIT } from "@toolglass/core/api/route";
import type { SchemaVersion } from "@toolglass/core/api/schemas";
import { useRows } from "../../lib/data.ts";
import { formatCount } from "../../lib/format.ts";
import { RunsLink } from "../../ui/link.tsx";
import { violationsOf } from "./links.ts";

interface SentValuesProps {
  version: SchemaVersion;
  field: string;
  keyword: string;
  shown: number;
}

/** What models sent where a keyword failed, commonest first. All fields of a version share one request. */
export function SentValues({ version: { filter }, field, keyword, shown }: SentValuesProps) {
  const { data = [] } = useRows({
    source: "violations",
    by: ["field", "keyword", "value"],
    measures: ["violations"],
    limit: MAX_LIMIT,
    ...filter,
  });
  const rows = data.filter((row) => row.field === field && row.keyword === keyword && row.value !== "");
  return (
    <>
      {rows.slice(0, shown).map(({ value, violations }) => (
        <RunsLink key={value} to={violationsOf({ ...filter, field, keyword, value })} title={value}>
          <span className="inline-flex h-5 items-center gap-1 rounded border bg-surface px-1.5 text-xs">
            <code className="max-w-44 truncate">{value}</code>
            <span className="text-muted">×{formatCount(violations)}</span>
          </span>
        </RunsLink>
      ))}
      {rows.length > shown && <span className="text-muted text-xs">and others</span>}
    </>
  );
}
