import { ID_BYTES } from "@toolglass/telemetry/otlp/chunk";
import { Cursor } from "@toolglass/telemetry/otlp/cursor";
import { type Database, select } from "./database.ts";
import { idList } from "./lists.ts";
import { raw, type Sql, sql } from "./sql.ts";
import { type BackedUp, columnList } from "./table.ts";
import { TABLES, type TableName } from "./tables.ts";

// The reads that a backup and a restore make.

const BLOCK_BYTES = 8 * 2 ** 20;
const KEYS_A_QUERY = 2000;

/** How a table is backed up, if it is one that a backup holds. */
export function backupOf(table: string): BackedUp | undefined {
  const backup = Object.hasOwn(TABLES, table) ? TABLES[table as TableName].backup : "left out";
  return backup === "left out" ? undefined : backup;
}

/** Each row as its owner, its length and its RowBinary, so that rows can be left out without being understood. */
export function readOwnedRows(db: Database, table: TableName, columns: readonly string[], where: Sql): Promise<Buffer> {
  const { owner = "''", zeroed } = backupOf(table) as BackedUp;
  const values = columns.map((name) => (name === zeroed ? `CAST(0, toTypeName(${name}))` : columnList([name])));
  // Of two rows with one version the later stands, and a backup does not keep their order.
  const standing = TABLES[table].engine.startsWith("Replacing") ? sql`FINAL` : sql``;
  const query = sql`SELECT toFixedString(${raw(owner)}, ${ID_BYTES}), formatRow('RowBinary', ${values.map(raw)})
    FROM ${raw(table)} ${standing} WHERE ${where}`;
  return db.read(query, "RowBinary", "upkeep");
}

export interface OwnedRow {
  owner: string;
  row: Buffer;
}

export function ownedRowsOf(bytes: Buffer): OwnedRow[] {
  const rows: OwnedRow[] = [];
  for (const cursor = new Cursor(bytes); cursor.at < bytes.length; ) {
    const owner = bytes.toString("hex", cursor.at, cursor.at + ID_BYTES);
    cursor.at += ID_BYTES;
    const end = cursor.end(bytes.length);
    rows.push({ owner, row: bytes.subarray(cursor.at, end) });
    cursor.at = end;
  }
  return rows;
}

export interface Page {
  where: Sql;
  keys: [first: string, last: string];
}

/** Conditions that together cover a table, each for about `BLOCK_BYTES` of rows. */
export async function* backupPages(db: Database, table: TableName): AsyncGenerator<Page> {
  const { key: name, isNumbered, where = sql`1` } = backupOf(table) as BackedUp;
  const key = raw(name);
  const literal = (text: string) => (isNumbered ? sql`${Number(text)}` : sql`unhex(${text})`);
  for (let after = sql`1`; ; ) {
    const sizes = await select<{ at: string; bytes: number }>(
      db,
      sql`SELECT ${isNumbered ? sql`toString(${key})` : sql`hex(${key})`} AS at, sum(byteSize(*)) AS bytes FROM ${raw(table)}
        WHERE ${where} AND ${after} GROUP BY ${key} ORDER BY ${key} LIMIT ${KEYS_A_QUERY} SETTINGS optimize_aggregation_in_order = 1`,
      "upkeep",
    );
    let [first, size]: [string | undefined, number] = [undefined, 0];
    for (const [index, { at, bytes }] of sizes.entries()) {
      first ??= at;
      size += bytes;
      if (index + 1 < sizes.length && size + (sizes[index + 1]?.bytes ?? 0) <= BLOCK_BYTES) continue;
      // The rows of one key may be too many for a block.
      const shares = Math.ceil(size / BLOCK_BYTES);
      for (let share = 0; share < shares; share++) {
        const inShare = shares > 1 ? sql`cityHash64(*) % ${shares} = ${share}` : sql`1`;
        yield {
          where: sql`${where} AND ${key} >= ${literal(first)} AND ${key} <= ${literal(at)} AND ${inShare}`,
          keys: [first, at],
        };
      }
      [first, size, after] = [undefined, 0, sql`${key} > ${literal(at)}`];
    }
    if (sizes.length < KEYS_A_QUERY) return;
  }
}

/** The shared values that a page of `spans` names. */
export async function hashesNamedBy(db: Database, { where }: Page): Promise<string[]> {
  const query = sql`SELECT DISTINCT hex(arrayJoin(shared)) AS hash FROM spans WHERE ${where}`;
  return (await select<{ hash: string }>(db, query, "upkeep")).map(({ hash }) => hash);
}

export const pageOfHashes = (hashes: readonly string[]): Page => ({
  where: sql`hash IN ${idList(hashes)}`,
  keys: ["", ""],
});

export const readChunksOf = async (db: Database, columns: readonly string[], traceIds: readonly string[]) =>
  ownedRowsOf(await readOwnedRows(db, "spans", columns, sql`trace_id IN ${idList(traceIds)}`));

/** Changes whenever a run is deleted or expires. */
export async function digestOfTombstones(db: Database): Promise<string | undefined> {
  const query = sql`SELECT toString(sum(cityHash64(trace_id, closure))) AS sum FROM tombstones FINAL`;
  return (await select<{ sum: string }>(db, query, "upkeep"))[0]?.sum;
}

/** Those of these closed traces that still have rows which their tombstones forbid. */
export async function stillHeld(db: Database, traceIds: readonly string[]): Promise<string[]> {
  const closed = idList(traceIds);
  const query = sql`SELECT DISTINCT lower(hex(trace_id)) AS id FROM spans WHERE trace_id IN ${closed}
    UNION DISTINCT SELECT lower(hex(trace_id)) FROM expired_runs
      WHERE trace_id GLOBAL IN (SELECT trace_id FROM tombstones WHERE trace_id IN ${closed} AND closure = 'deleted')`;
  return (await select<{ id: string }>(db, query, "upkeep")).map(({ id }) => id);
}
