import { type Database, localTable } from "../database.ts";
import { raw, sql } from "../sql.ts";

export interface Table {
  name: string;
  columns: string;
  /** From the engine's name to the end of the sorting key. */
  engine: string;
  /** Rows that replace or add to each other must meet on one shard. */
  shardBy: string;
  settings?: string;
}

// An acknowledged row must outlive a power cut, also after a merge has removed the part that first held it.
const SYNCED = "fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1";

// Parts are many and small, so what each costs matters: merge more of them at a time, and keep no statistics on them.
const CHEAP_PARTS =
  "merge_selector_base = 16, merge_max_block_size_bytes = 1048576, auto_statistics_types = '', ratio_of_defaults_for_sparse_serialization = 1";

// By default a replaced part, with any deleted rows in it, stays on disk for minutes.
const TIDY =
  "old_parts_lifetime = 0, cleanup_delay_period = 1, max_cleanup_delay_period = 1, cleanup_delay_period_random_add = 0";

/** Safe to repeat, and to run from several collectors at once. */
export async function createTable(db: Database, { name, columns, engine, shardBy, settings }: Table): Promise<void> {
  const local = localTable(db, name);
  const allSettings = [SYNCED, CHEAP_PARTS, TIDY, settings].filter(Boolean).join(", ");
  await db.runOnEveryShard(
    raw(`CREATE TABLE IF NOT EXISTS ${local} (${columns}) ENGINE = ${engine} SETTINGS ${allSettings}`),
  );
  if (!db.cluster) return;
  await db.runOnEveryShard(
    sql`CREATE TABLE IF NOT EXISTS ${raw(name)} AS ${raw(local)}
      ENGINE = Distributed(${db.cluster}, currentDatabase(), ${local}, ${raw(shardBy)})`,
  );
}
