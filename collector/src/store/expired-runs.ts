import type { Turn } from "@toolglass/analysis/sessions/turn";
import type { RunDetail } from "@toolglass/core/api/runs";
import type { FindingKind } from "@toolglass/core/outcomes";
import { Output } from "@toolglass/telemetry/otlp/cursor";
import { type Database, select } from "./database.ts";
import { idList } from "./lists.ts";
import { BUCKET_MS, bitsOf, EXPIRED, FROZEN, HOUR_MS } from "./slice-format.ts";
import { noteChanged } from "./slices.ts";
import { idOf, raw, type SqlValue, sql } from "./sql.ts";

/** The page of the run whose content has expired. `others` are the traces that were linked to this one. */
export async function readExpiredRun(
  db: Database,
  traceId: string,
  others: readonly string[],
): Promise<RunDetail | undefined> {
  const query = sql`SELECT detail FROM expired_runs WHERE trace_id IN ${idList([traceId, ...others])}
    ORDER BY trace_id = ${idOf(traceId)} DESC LIMIT 1`;
  const [stored] = await select<{ detail: string }>(db, query);
  return stored && JSON.parse(stored.detail);
}

export async function insertExpiredRuns(db: Database, pages: readonly { traceId: string; detail: string }[]) {
  const rows = new Output();
  for (const { traceId, detail } of pages) rows.copy(Buffer.from(traceId, "hex")).text(detail);
  await db.insert(
    { table: "expired_runs", columns: "trace_id, detail", format: "RowBinary", data: [rows.written()] },
    "upkeep",
  );
}

/** Their causes are our own words, with the names of tools and fields. */
const PLAIN_KINDS: FindingKind[] = [
  "unknown_tool",
  "undeclared_argument",
  "invented_argument",
  "loop",
  "mode_downgrade",
  "call_as_text",
  "empty_reply",
  "unfinished",
  "broken_history",
  "rule_broken",
  "cache_miss",
];

/** A row of `slices` without captured text, as the inside of `SELECT * REPLACE (…)`. A cause that names a broken field stays. */
const SLICE_WITHOUT_CONTENT = sql`
  if(headline = '', '', concat(splitByString(': ', headline)[1], ': ', ${EXPIRED})) AS headline,
  arrayMap(text -> '', \`tool_calls.arguments\`) AS \`tool_calls.arguments\`,
  arrayMap(text -> '', \`attempts.reason\`) AS \`attempts.reason\`,
  arrayMap(text -> '', \`findings.message\`) AS \`findings.message\`,
  arrayMap(text -> '', \`violations.value\`) AS \`violations.value\`,
  arrayMap(
    (kind, cause) -> if(
      kind IN (${PLAIN_KINDS})
        OR has(arrayMap((field, keyword) -> trimBoth(concat(field, ' ', keyword)), \`violations.field\`, \`violations.keyword\`), cause),
      cause, ''),
    \`findings.kind\`, \`findings.cause\`) AS \`findings.cause\``;

/** Gives the runs slices without content, which no later analysis can replace. Their time spares a search of all others. */
export function freezeSlices(
  db: Database,
  keys: readonly string[],
  time?: { from: number; to: number },
): Promise<void> {
  const list = idList(keys);
  const inTime = time
    ? sql`bucket BETWEEN ${Math.floor(time.from / BUCKET_MS)} AND ${Math.floor(time.to / BUCKET_MS)}`
    : sql`1`;
  const statement = sql`INSERT INTO slices SELECT * REPLACE (${FROZEN} AS version, ${SLICE_WITHOUT_CONTENT})
    FROM (SELECT * FROM slices FINAL WHERE ${inTime} AND (run_key IN ${list} OR trace_id IN ${list}) AND version < ${FROZEN})`;
  return db.run(statement, "upkeep");
}

/** Gives a frozen run the scores of its place. They are its session's, and so can change after its own no longer do. */
export async function rescoreFrozen(db: Database, key: string, { start, place: { scores = [] } }: Turn): Promise<void> {
  const added: Record<string, SqlValue> = {
    offset: scores.map(() => start % BUCKET_MS),
    name: scores.map(({ name }) => name),
    value: scores.map(({ value }) => sql`toFloat64(${Number(value)})`),
    is_verdict: scores.map(({ value }) => Number(typeof value === "boolean")),
    of_session: scores.map(() => 1),
  };
  const replaced = Object.entries(added).map(([member, values]) => {
    const column = raw(`\`scores.${member}\``);
    return sql`arrayConcat(arraySlice(${column}, 1, own), [${values}]) AS ${column}`;
  });
  const head = sql`SELECT *, countEqual(scores.of_session, 0) AS own FROM slices FINAL
    WHERE bucket = ${Math.floor(start / BUCKET_MS)} AND run_key = ${idOf(key)} AND bitAnd(flags, ${bitsOf("slice").head}) != 0`;
  await db.run(sql`INSERT INTO slices SELECT * EXCEPT (own) REPLACE (${replaced}) FROM (${head})`, "analyze");
  await noteChanged(db, [Math.floor(start / HOUR_MS)]);
}
