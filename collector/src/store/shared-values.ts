import { ID_BYTES } from "@toolglass/telemetry/otlp/chunk";
import { Cursor, Output } from "@toolglass/telemetry/otlp/cursor";
import { pagesOf } from "../base/pages.ts";
import { type Database, type Lane, select } from "./database.ts";
import { idList } from "./lists.ts";
import { sql } from "./sql.ts";

export async function insertSharedValues(
  db: Database,
  values: readonly { hash: string; value: Buffer }[],
  generation: number,
): Promise<void> {
  const out = new Output();
  for (const { hash, value } of values) out.copy(Buffer.from(hash, "hex")).sized(value).uint64(generation);
  await db.insert(
    { table: "shared_values", columns: "hash, value, generation", format: "RowBinary", data: [out.written()] },
    "ingest",
  );
}

async function sizesOf(db: Database, hashes: readonly string[], lane: Lane): Promise<Map<string, number>> {
  if (hashes.length === 0) return new Map();
  const query = sql`SELECT lower(hex(hash)) AS name, length(value) AS bytes FROM shared_values WHERE hash IN ${idList(hashes)}`;
  const rows = await select<{ name: string; bytes: number }>(db, query, lane);
  return new Map(rows.map(({ name, bytes }) => [name, bytes]));
}

async function valuesOf(db: Database, hashes: readonly string[], lane: Lane): Promise<Map<string, Buffer>> {
  const values = new Map<string, Buffer>();
  if (hashes.length === 0) return values;
  const query = sql`SELECT hash, value FROM shared_values WHERE hash IN ${idList(hashes)} LIMIT 1 BY hash`;
  const rows = await db.read(query, "RowBinary", lane);
  for (const cursor = new Cursor(rows); cursor.at < rows.length; ) {
    const hash = rows.toString("hex", cursor.at, cursor.at + ID_BYTES);
    cursor.at += ID_BYTES;
    values.set(hash, cursor.take(rows.length));
  }
  return values;
}

/** Reads values in the order given, up to about `mostBytes`. The others are `withheld`. */
export async function readSharedValues(
  db: Database,
  hashes: readonly string[],
  lane: Lane,
  mostBytes: number,
  inMemory: (hash: string) => Buffer | undefined = () => undefined,
) {
  const held = new Map(hashes.map((hash) => [hash, inMemory(hash)]));
  const isStoredOnly = (hash: string) => !held.get(hash);
  const sizes = await sizesOf(db, hashes.filter(isStoredOnly), lane);
  const [wanted = []] = pagesOf(hashes, (hash) => held.get(hash)?.length ?? sizes.get(hash) ?? 0, mostBytes);
  const stored = await valuesOf(db, wanted.filter(isStoredOnly), lane);
  // Copies, since a view would take all the memory behind it to the other thread.
  const values = wanted.flatMap((hash): [hash: string, value: Uint8Array][] => {
    const value = held.get(hash) ?? stored.get(hash);
    return value ? [[hash, new Uint8Array(value)]] : [];
  });
  return { values, withheld: hashes.slice(wanted.length) };
}
