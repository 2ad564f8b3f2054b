import { type Database, select, systemTable } from "./database.ts";
import { sql } from "./sql.ts";

export async function diskUse(db: Database) {
  const [tables, [disks]] = await Promise.all([
    select<{ name: string; rows: number; bytes: number }>(
      db,
      sql`SELECT replaceOne(table, '_local', '') AS name, sum(p.rows) AS rows, sum(bytes_on_disk) AS bytes FROM ${systemTable(db, "parts")} AS p
        WHERE active AND database = currentDatabase() GROUP BY table ORDER BY bytes DESC`,
    ),
    select<{ free: number | null }>(db, sql`SELECT minOrNull(free_space) AS free FROM ${systemTable(db, "disks")}`),
  ]);
  return { tables, diskFreeBytes: disks?.free ?? null };
}
