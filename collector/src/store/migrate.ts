import { StartError } from "../start-error.ts";
import { type Database, insertRows, select } from "./database.ts";
import { firstTables } from "./migrations/001-first-tables.ts";
import { createTable } from "./migrations/table.ts";
import { sql } from "./sql.ts";

/** Each is safe to repeat, so a crash or a second collector in the middle of one does no harm. */
const MIGRATIONS: ((db: Database) => Promise<void>)[] = [firstTables];

export const STORAGE_FORMAT = MIGRATIONS.length;

export async function migrate(db: Database): Promise<void> {
  await createTable(db, {
    name: "migrations",
    columns: "format UInt32",
    engine: "ReplacingMergeTree ORDER BY format",
    shardBy: "format",
  });
  const [{ stored = 0 } = {}] = await select<{ stored?: number }>(
    db,
    sql`SELECT max(format) AS stored FROM migrations`,
    "upkeep",
  );
  if (stored > STORAGE_FORMAT) {
    throw new StartError(
      `The store has format ${stored}, from a newer Toolglass; this one reads up to ${STORAGE_FORMAT}. Nothing was changed.`,
    );
  }
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < stored) continue;
    await migration(db);
    await insertRows(db, "migrations", [{ format: index + 1 }], "upkeep");
  }
}
