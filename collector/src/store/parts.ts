import { rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Database, localTable, select, systemTable } from "./database.ts";
import { padTo } from "./pad-file.ts";
import { raw, type Sql, sql } from "./sql.ts";
import { isDamage } from "./storage-error.ts";
import { columnList } from "./table.ts";
import { TABLE_NAMES, TABLES, type TableName } from "./tables.ts";

// A table's rows lie in parts, each a folder of files. ClickHouse detaches a part whose files it cannot load, and answers
// as if its rows had never been. A part with wrong bytes inside stays, and fails whatever reads them.

export interface Part {
  shard: Database;
  table: TableName;
  name: string;
}

export interface DetachedPart extends Part {
  /** Empty when a person detached it. */
  reason: string;
  path: string;
  bytes: number;
}

const tableOf = ({ shard, table }: Omit<Part, "name">) => raw(localTable(shard, table));

/** A journal holds no part, and cannot be emptied while one is damaged. */
const shardsOf = (db: Database) => db.shards.map((shard) => shard.journal?.db ?? shard);

/** Grows whenever a query or a merge meets a file that it cannot read. */
export async function countReadErrors(db: Database): Promise<number> {
  const query = sql`SELECT sum(value) AS errors FROM ${systemTable(db, "errors")}
    WHERE match(name, 'CHECKSUM|CORRUPT|CODEC|COMPRESS|CANNOT_READ_ALL|AFTER_EOF|DATA_PART$|FILE_DOESNT')
      AND match(last_error_message, 'store/|data part')`;
  return (await select<{ errors: number }>(db, query, "analyze"))[0]?.errors ?? 0;
}

/** Reads every file, and compares its checksum. */
export async function* damagedParts(db: Database, tables = TABLE_NAMES): AsyncGenerator<Part> {
  for (const shard of shardsOf(db)) {
    for (const table of tables) {
      const check = sql`CHECK TABLE ${tableOf({ shard, table })} SETTINGS check_query_single_value_result = 0, max_threads = 1`;
      const parts = await select<{ part_path: string; is_passed: number }>(shard, check, "upkeep");
      for (const { part_path: name, is_passed } of parts) if (!is_passed) yield { shard, table, name };
    }
  }
}

/** Where each granule of a part begins, and where the last ends. A granule's rows are read, or lost, together. */
async function granuleBounds({ shard, table, name }: Part): Promise<number[]> {
  const query = sql`SELECT rows_in_granule AS rows FROM mergeTreeIndex(currentDatabase(), ${localTable(shard, table)})
    WHERE part_name = ${name} AND rows > 0 ORDER BY mark_number`;
  const bounds = [0];
  for (const { rows } of await select<{ rows: number }>(shard, query, "upkeep"))
    bounds.push((bounds.at(-1) ?? 0) + rows);
  return bounds;
}

/**
 * Copies every row of a part that can still be read into new parts, halving each range that cannot. Returns how many
 * could not, or `undefined` when the part has gone meanwhile.
 */
export async function copyReadableRows(part: Part): Promise<number | undefined> {
  const { shard, table, name } = part;
  const sized = sql`SELECT rows FROM system.parts
    WHERE active AND database = currentDatabase() AND table = ${localTable(shard, table)} AND name = ${name}`;
  const [size] = await select<{ rows: number }>(shard, sized, "upkeep");
  if (!size) return undefined;
  const columns = raw(columnList(Object.keys(TABLES[table].columns)));

  async function lostIn(bounds: readonly number[]): Promise<number> {
    const [from = 0, to = 0] = [bounds[0], bounds.at(-1)];
    const rows = sql`SELECT ${columns} FROM ${tableOf(part)}
      WHERE _part = ${name} AND _part_offset >= ${from} AND _part_offset < ${to}`;
    // Read first, since an insert that fails half way would leave rows to be copied twice.
    if (await canRead(shard, rows)) {
      await shard.run(sql`INSERT INTO ${tableOf(part)} (${columns}) ${rows} SETTINGS ${SMALL_BLOCKS}`, "upkeep");
      return 0;
    }
    if (bounds.length <= 2) return to - from;
    const middle = Math.floor(bounds.length / 2);
    return (await lostIn(bounds.slice(0, middle + 1))) + (await lostIn(bounds.slice(middle)));
  }
  return lostIn(await granuleBounds(part).catch((error) => (isDamage(error) ? [0, size.rows] : Promise.reject(error))));
}

/** Rows may be large, and the default blocks would pass a query's memory limit. */
const SMALL_BLOCKS = sql`max_threads = 1, max_block_size = 256, min_insert_block_size_bytes = ${2 ** 26}`;

/**
 * On a wrong checksum ClickHouse tries every single bit of the block as the cause, which can take minutes. Most damage
 * also fails to decompress, so that is tried first.
 */
async function canRead(shard: Database, rows: Sql): Promise<boolean> {
  for (const checksums of [0, 1]) {
    try {
      await shard.run(sql`${rows} SETTINGS ${SMALL_BLOCKS}, checksum_on_read = ${checksums} FORMAT Null`, "upkeep");
    } catch (error) {
      if (isDamage(error)) return false;
      if (checksums) throw error;
    }
  }
  return true;
}

export const dropPart = (part: Part): Promise<void> =>
  part.shard.run(sql`ALTER TABLE ${tableOf(part)} DROP PART ${part.name}`, "upkeep");

export async function detachedParts(db: Database): Promise<DetachedPart[]> {
  const query = sql`SELECT replaceRegexpOne(p.table, '_local$', '') AS table, name, coalesce(reason, '') AS reason, path,
    bytes_on_disk AS bytes FROM system.detached_parts AS p WHERE database = currentDatabase()`;
  const parts: DetachedPart[] = [];
  for (const shard of shardsOf(db)) {
    for (const row of await select<Omit<DetachedPart, "shard">>(shard, query, "analyze"))
      if (TABLE_NAMES.includes(row.table)) parts.push({ ...row, shard });
  }
  return parts;
}

export const dropDetached = (part: DetachedPart): Promise<void> =>
  part.shard.run(
    sql`ALTER TABLE ${tableOf(part)} DROP DETACHED PART ${part.name} SETTINGS allow_drop_detached = 1`,
    "upkeep",
  );

const WRONG_SIZE = /([^/\s]+) has unexpected size: \d+ instead of (\d+)/;

/**
 * Tries to take a detached part back. Where its files are ours to change, one that was cut short gets its length again,
 * which leaves a part that is only damaged inside.
 */
export async function reattach(part: DetachedPart): Promise<boolean> {
  const { shard, reason } = part;
  if (reason && !shard.isExclusive) return false;
  const name = reason ? part.name.slice(reason.length + 1) : part.name;
  const folder = join(dirname(part.path), name);
  if (reason) await rename(part.path, folder);
  for (const resized = new Set<string>(); ; ) {
    try {
      await shard.run(sql`ALTER TABLE ${tableOf(part)} ATTACH PART ${name}`, "upkeep");
      return true;
    } catch (error) {
      const [, file, size] = WRONG_SIZE.exec(String((error as Error).cause)) ?? [];
      if (!shard.isExclusive || !file || resized.has(file)) break;
      resized.add(file);
      await padTo(join(folder, file), Number(size));
    }
  }
  if (reason) await rename(folder, part.path);
  return false;
}

/** Names the parts that were replaced, and whose files are still on disk. */
export async function replacedParts(db: Database): Promise<string[]> {
  const query = sql`SELECT concat(table, name) AS part FROM ${systemTable(db, "parts")}
    WHERE NOT active AND database = currentDatabase()`;
  return (await select<{ part: string }>(db, query, "upkeep")).map(({ part }) => part);
}
