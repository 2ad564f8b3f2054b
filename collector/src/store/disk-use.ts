import { type Database, select } from "./database.ts";
import { raw, sql } from "./sql.ts";

export async function diskUse(db: Database) {
  const system = (table: string) =>
    db.cluster ? sql`cluster(${db.cluster}, system, ${raw(table)})` : raw(`system.${table}`);
  const [tables, [disks]] = await Promise.all([
    select<{ name: string; rows: number; bytes: number }>(
      db,
      sql`SELECT replaceOne(table, '_local', '') AS name, sum(p.rows) AS rows, sum(bytes_on_disk) AS bytes FROM ${system("parts")} AS p
        WHERE active AND database = currentDatabase() GROUP BY table ORDER BY bytes DESC`,
    ),
    select<{ free: number | null }>(db, sql`SELECT minOrNull(free_space) AS free FROM ${system("disks")}`),
  ]);
  return { tables, diskFreeBytes: disks?.free ?? null };
}
