import type { OutputOf } from "@toolglass/core/api/route";
import type { RunSummary, runCountRoute, runsRoute } from "@toolglass/core/api/runs";
import {
  type Dimension,
  hasDimension,
  measureInfo,
  type Row,
  SOURCE_NAMES,
  type Source,
} from "@toolglass/core/measures";
import { sum } from "@toolglass/core/sum";
import type { z } from "zod";
import { isInProgress } from "../../analyze/views/in-progress.ts";
import { Refusal } from "../../base/refusal.ts";
import { type Database, select } from "../../store/database.ts";
import { allOf, raw, type Sql, sql } from "../../store/sql.ts";
import type { ActiveHour, HourIndex } from "../hour-index.ts";
import { dimensionSql, filterConditions, filterEntries, inBuckets, inTime, type Range, rowsIn } from "../rows.ts";
import { checkDimensions, type Scoped, scopeOf } from "../scope.ts";
import { SOURCE_SQL } from "../sources/index.ts";
import { RUN_GAPS } from "../sources/runs.ts";
import { boundConditions } from "../sources/scores.ts";
import { sliceFlag } from "../sources/source.ts";
import { spanConditions } from "./span-search.ts";

type Search = z.output<typeof runCountRoute.input>;

/** The newest hours are tried first, and each further try reads several times more. */
const FIRST_TRY_SLICES = 2000;
const GROWTH = 8;
/** Old spans lie mixed, so to try an eighth of them is to read nearly all. */
const GROWTH_IN_SPANS = 64;

/** A try that would leave less than it reads takes that too. */
function hoursToTry(hours: readonly ActiveHour[], budget: number): number {
  if (sum(hours, ({ writes }) => writes) <= 2 * budget) return hours.length;
  let slices = 0;
  const last = hours.findIndex(({ writes }) => {
    slices += writes;
    return slices >= budget;
  });
  return last + 1;
}

function sourceOf(search: Search, { filters }: Scoped): Source {
  const names = filterEntries(filters).map(([name]) => name);
  const preferred: Source[] = ["runs", "toolCalls", "findings", ...SOURCE_NAMES];
  const source =
    search.source ?? preferred.find((candidate) => names.every((name) => hasDimension(candidate, name))) ?? "runs";
  checkDimensions(source, filters);
  if (boundConditions(search).length > 0 && filters.score === undefined)
    throw new Refusal("bad_parameter", "score: is needed beside `below` or `above`");
  return source;
}

/** The value that each row adds to the measure. A rate is listed by what it counts, and a percentile by every row. */
function addendOf(source: Source, measure: string): Sql {
  const info = measureInfo(source, measure);
  if (!info) throw new Refusal("bad_parameter", `measure: ${source} have no such measure`);
  const [combine, row = sql`1`] = SOURCE_SQL[source].parts[info.of?.[0] ?? measure] ?? [];
  return combine === "sum" ? row : sql`1`;
}

/** The rows that match a search, among the runs that started in `starts` and touch its hours. */
function matching(search: Search, scope: Scoped, starts: Range, hours: readonly ActiveHour[]): Sql {
  const source = sourceOf(search, scope);
  const reach = { from: starts.from, to: hours.reduce((end, { runEnd }) => Math.max(end, runEnd + 1), starts.to) };
  const conditions = [
    sql`run_start >= ${starts.from} AND run_start < ${starts.to}`,
    ...filterConditions(source, scope.filters),
    ...boundConditions(search),
    ...spanConditions(search, reach),
  ];
  if (source === "runs" && !search.measure) {
    return sql`FROM slices FINAL WHERE ${allOf([inBuckets(reach), raw(sliceFlag("live")), sql`run_end >= ${scope.from}`, ...conditions])}`;
  }
  const addsToMeasure = search.measure ? [sql`(${addendOf(source, search.measure)}) > 0`] : [];
  const buckets = { from: Math.max(reach.from, scope.from), to: Math.min(reach.to, scope.to) };
  return rowsIn(source, [buckets], [inTime(source, scope), ...addsToMeasure, ...conditions]);
}

const SUMMARY = sql`lower(hex(trace_id)) AS traceId, run_name AS name, status, ${raw(sliceFlag("hasRoot"))} AS hasRoot, received,
  run_start AS start, if(duration < 0, NULL, duration) AS durationMs, service, environment, release, session, user, models,
  span_count AS spanCount, model_call_count AS modelCalls, tool_call_count AS toolCallCount, if(cost < 0, NULL, cost) AS costUsd, headline, ${RUN_GAPS} AS gaps`;

type SummaryRow = Omit<RunSummary, "inProgress"> & { hasRoot: number; received: number };

/** Lists and counts runs. */
export class RunSearch {
  constructor(
    private readonly db: Database,
    private readonly hourIndex: HourIndex,
  ) {}

  /** The hours in which a run that overlaps the range may have started, newest first. */
  async #hoursFor({ from, to }: Range): Promise<ActiveHour[]> {
    return (await this.hourIndex.hours()).filter((hour) => hour.from < to && hour.runEnd >= from).reverse();
  }

  async list(search: z.output<typeof runsRoute.input>): Promise<OutputOf<typeof runsRoute>> {
    const scope = scopeOf(search);
    const [, start, traceId = ""] = /^(\d+)-(\w+)$/.exec(search.cursor ?? "") ?? [];
    const before = start ? Math.min(scope.to, Number(start) + 1) : scope.to;
    const afterCursor = start
      ? sql`(run_start, trace_id) < (${Number(start)}, toFixedString(unhex(${traceId}), 16))`
      : sql`1`;
    const hours = await this.#hoursFor({ from: scope.from, to: before });
    matching(search, scope, scope, []); // A bad search is refused even when no hour holds data.

    const rows: SummaryRow[] = [];
    const growth = search.text || search.attribute ? GROWTH_IN_SPANS : GROWTH;
    for (let budget = FIRST_TRY_SLICES; hours.length > 0 && rows.length <= search.limit; budget *= growth) {
      const window = hours.splice(0, hoursToTry(hours, budget));
      const starts = { from: window.at(-1)?.from ?? 0, to: Math.min(before, window[0]?.to ?? 0) };
      const query = sql`SELECT ${SUMMARY} ${matching(search, scope, starts, window)} AND ${afterCursor}
        ORDER BY run_start DESC, trace_id DESC, ${raw(sliceFlag("head"))} DESC LIMIT 1 BY run_key LIMIT ${search.limit + 1 - rows.length}`;
      rows.push(...(await select<SummaryRow>(this.db, query)));
    }
    const runs = rows
      .slice(0, search.limit)
      .map(({ hasRoot, received, ...run }) => ({ ...run, inProgress: isInProgress(hasRoot === 1, received) }));
    const last = rows.length > search.limit ? runs.at(-1) : undefined;
    return { runs, cursor: last ? `${last.start}-${last.traceId}` : null };
  }

  /** Counts of the runs that were going on within a scope, as they are listed, rather than of those that started in it. */
  async tally(scope: Scoped, by: readonly Dimension[], counts: readonly string[]): Promise<Row<never, never>[]> {
    const groups = by.map((name) => sql`${dimensionSql("runs", name)} AS ${raw(`\`${name}\``)}`);
    const sums = counts.map((name) => sql`sum(${addendOf("runs", name)}) AS ${raw(name)}`);
    // An end in the future would keep a run in every scope until then.
    const overlaps = sql`run_start < ${scope.to} AND least(run_end, received) >= ${scope.from}`;
    const rows = rowsIn("runs", await this.#hoursFor(scope), [overlaps, ...filterConditions("runs", scope.filters)]);
    return select(this.db, sql`SELECT ${[...groups, ...sums]} ${rows} GROUP BY ALL ORDER BY ${groups.length + 1} DESC`);
  }

  async count(search: Search): Promise<OutputOf<typeof runCountRoute>> {
    const scope = scopeOf(search);
    const hours = await this.#hoursFor(scope);
    const total = search.measure ? sql`sum(${addendOf(sourceOf(search, scope), search.measure)})` : sql`NULL`;
    const rows = matching(search, scope, { from: hours.at(-1)?.from ?? scope.from, to: scope.to }, hours);
    const [counted] = await select<OutputOf<typeof runCountRoute>>(
      this.db,
      sql`SELECT uniqExact(run_key) AS runs, ${total} AS total ${rows}`,
    );
    return counted ?? { runs: 0, total: null };
  }
}
