import { StartError } from "../base/start-error.ts";
import { conform } from "./conform.ts";
import { recordJournalLosses, salvage } from "./damage.ts";
import { type Database, insertRows, select, systemTable } from "./database.ts";
import { sql } from "./sql.ts";
import { isDamage } from "./storage-error.ts";
import { TABLE_NAMES } from "./tables.ts";

/** Raise it with the first change to a released format that the released version could not live with. */
export const STORAGE_FORMAT = 2;

/** A run's rows are found by its hash among the shards, so other shards would split the runs that are stored. */
const otherLayout = (made: string) =>
  new StartError(
    `The store was made ${made}, and cannot be opened in another way: start as before, then back up and restore into a new database.`,
  );

const lastFormat = (db: Database) =>
  select<{ format: number; shards: number }>(
    db,
    sql`SELECT format, shards FROM migrations ORDER BY format DESC LIMIT 1`,
    "upkeep",
  );

/**
 * Brings the store to today's format. The number goes first, so that no older version opens a store that is half changed,
 * and the rest is checked at every start, so that a kill at any point does no harm.
 */
export async function migrate(db: Database): Promise<void> {
  const engines = await select<{ engine: string }>(
    db,
    sql`SELECT engine FROM ${systemTable(db, "tables")} WHERE database = currentDatabase() AND name = 'migrations'`,
  );
  if (engines.some(({ engine }) => (engine === "Distributed") !== Boolean(db.cluster)))
    throw otherLayout(`${db.cluster ? "without" : "with"} TOOLGLASS_CLICKHOUSE_CLUSTER`);
  await conform(db, ["migrations"]);
  const [last] = await lastFormat(db).catch(async (error) => {
    // A repair needs a running collector, so damage here must not keep one from starting.
    if (!isDamage(error)) throw error;
    await salvage(db, ["migrations"]);
    return lastFormat(db);
  });
  const [stored, shards] = [last?.format ?? 0, db.shards.length];
  if (stored > STORAGE_FORMAT) {
    throw new StartError(
      `The store has format ${stored}, from a newer Toolglass; this one reads up to ${STORAGE_FORMAT}. Nothing was changed.`,
    );
  }
  if (last && last.shards !== shards) throw otherLayout(`on ${last.shards} shards`);
  if (stored < STORAGE_FORMAT) await insertRows(db, "migrations", [{ format: STORAGE_FORMAT, shards }], "upkeep");
  await conform(db, TABLE_NAMES);
  await recordJournalLosses(db);
}
