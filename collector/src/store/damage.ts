import { ROW_KINDS } from "@toolglass/telemetry/otlp/chunk";
import { z } from "zod";
import { type Database, select, sharesOf } from "./database.ts";
import { copyReadableRows, type DetachedPart, damagedParts, dropPart, type Part } from "./parts.ts";
import { bitsOf, FROZEN } from "./slice-format.ts";
import { sql } from "./sql.ts";
import { State } from "./state.ts";
import { TABLE_NAMES, type TableName } from "./tables.ts";

const lostSpans = z.object({ spans: z.number(), traces: z.number(), from: z.number(), to: z.number() });
type LostSpans = z.output<typeof lostSpans>;

const damage = z.object({
  table: z.enum(TABLE_NAMES),
  at: z.number(),
  /** How many rows could not be read; or, of a part that could not be opened at all, its size. */
  lost: z.union([z.object({ rows: z.number() }), z.object({ bytes: z.number(), byHand: z.boolean() })]),
  lostSpans: lostSpans.optional(),
  /** Whether all that derives from the table has been told to follow. */
  isFollowed: z.boolean(),
});
export type Damage = z.output<typeof damage>;

/** What was found damaged since the last repair, by part. */
export const damageRecords = (db: Database): State<Damage> => new State(db, "damage", damage);

export const keyOfPart = ({ shard, table, name }: Part): string => `${shard.name} ${table} ${name}`;

export const damageOfDetached = ({ table, bytes, reason }: DetachedPart): Damage => ({
  table,
  at: Date.now(),
  lost: { bytes, byHand: !reason },
  isFollowed: false,
});

/** Call before spans are read: the damaged file goes then. */
export const recordJournalLosses = (db: Database): Promise<void> =>
  damageRecords(db).setAll(
    (db.journal?.losses ?? []).map(({ name, bytes }) => [
      name,
      { table: "spans", at: Date.now(), lost: { bytes, byHand: false }, isFollowed: false },
    ]),
  );

/** Checks the tables, and replaces each damaged part by what can be read of it. The loss is recorded before the part goes. */
export async function salvage(db: Database, tables?: TableName[]): Promise<void> {
  for await (const part of damagedParts(db, tables)) {
    const rows = await copyReadableRows(part);
    if (rows === undefined) continue;
    await damageRecords(db).set(keyOfPart(part), {
      table: part.table,
      at: Date.now(),
      lost: { rows },
      isFollowed: false,
    });
    await dropPart(part);
  }
}

/** The spans that slices count and `spans` no longer holds. A repeat may stand in for a lost one, so there may be more. */
export async function countLostSpans(db: Database): Promise<LostSpans> {
  const lost = { spans: 0, traces: 0, from: Number.MAX_SAFE_INTEGER, to: 0 };
  for (const inShare of await sharesOf(db, "spans")) {
    const isOurs = inShare(sql`trace_id`);
    // A linked run's spans lie in several traces, of which only the first is looked for.
    const query = sql`SELECT sum(counted - held) AS spans, count() AS traces, min(first) AS "from", max(last) AS "to" FROM (
        SELECT trace_id, sum(counted) AS counted, sum(held) AS held, max(is_linked) AS is_linked, max(first) AS first, max(last) AS last
        FROM (
          SELECT trace_id, length(spans.offset) AS counted, toUInt64(0) AS held, run_key != trace_id AS is_linked,
            run_start AS first, run_end AS last
          FROM slices FINAL WHERE ${isOurs} AND version < ${FROZEN} AND bitAnd(flags, ${bitsOf("slice").live})
          UNION ALL SELECT trace_id, 0, count, 0, 0, 0 FROM spans WHERE ${isOurs} AND signal = ${ROW_KINDS.traces}
        ) GROUP BY trace_id
      ) WHERE counted > held AND (held = 0 OR NOT is_linked)`;
    const [share] = await select<LostSpans>(db, query, "upkeep");
    if (!share?.traces) continue;
    lost.spans += share.spans;
    lost.traces += share.traces;
    [lost.from, lost.to] = [Math.min(lost.from, share.from), Math.max(lost.to, share.to)];
  }
  return lost;
}
