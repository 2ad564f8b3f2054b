import { DEFAULT_WORKSPACE, workspaceName } from "@toolglass/core/api/access";
import { raw, type Sql, sql } from "./sql.ts";

/** Work that must not wait behind other work: taking spans, analysis, answering, and housekeeping. */
export type Lane = "ingest" | "analyze" | "read" | "upkeep";

export interface Insert {
  table: string;
  /** Comma-separated. */
  columns: string;
  format: "RowBinary" | "Native" | "JSONEachRow";
  data: readonly Buffer[];
}

/** What could not be read of a file that a crash left. */
export interface JournalLoss {
  name: string;
  bytes: number;
}

/** ClickHouse, embedded or as a server. Both run the same SQL, and every failure is a `StorageError`. */
export interface Database {
  /** Whose it is. Names of tables resolve within it. */
  readonly workspace: string;
  /** Tells one shard from another. It holds no password. */
  readonly name: string;
  /** Whether this process is the only one that can write, so that what it remembers is all there is. */
  readonly isExclusive: boolean;
  /** The cluster whose Distributed tables stand before the shards' own, if any. */
  readonly cluster: string | undefined;
  /** Each shard's server by itself, for what concerns its own files. A store without shards is its own. */
  readonly shards: readonly Database[];
  /** Where the embedded store holds room on its disk: see disk-room.ts. */
  readonly reserveFile?: string;
  /** Where the embedded store holds the latest spans, with the database as it is without them: see journal.ts. */
  readonly journal?: { db: Database; losses: readonly JournalLoss[] } | undefined;
  read(query: Sql, format: "JSON" | "JSONEachRow" | "RowBinary", lane: Lane): Promise<Buffer>;
  run(statement: Sql, lane: Lane): Promise<void>;
  /** For definitions and deletes, which each shard must run for itself. */
  runOnEveryShard(statement: Sql): Promise<void>;
  /** Returns once the rows are on disk. It may keep their bytes. Every table but `spans` tolerates the same rows twice. */
  insert(insert: Insert, lane: Lane): Promise<void>;
}

/** A database for each workspace. */
export interface Storage {
  /** Makes it if it is not there. */
  open(workspace: string): Promise<Database>;
  close(): Promise<void>;
}

/** Follows the name of the database of `default`, in those of the others. */
export const WORKSPACE_INFIX = "_ws_";

/** A workspace's name has no underscore, so no two give the same. */
export const databaseName = (base: string, workspace: string): string =>
  workspace === DEFAULT_WORKSPACE ? base : base + WORKSPACE_INFIX + workspaceName.parse(workspace).replaceAll("-", "_");

/** Everything that we rely on is set, since defaults differ between versions. */
export const SETTINGS = {
  async_insert: 0,
  distributed_foreground_insert: 1,
  skip_unavailable_shards: 0,
  do_not_merge_across_partitions_select_final: 1,
  max_partitions_per_insert_block: 1000,
  output_format_json_quote_64bit_integers: 0,
  input_format_skip_unknown_fields: 0,
  input_format_native_allow_types_conversion: 1,
  join_use_nulls: 0,
  compile_expressions: 0,
  compile_aggregate_expressions: 0,
  compile_sort_description: 0,
  log_queries: 0,
} as const;

const GIB = 2 ** 30;
const SPILL = { max_bytes_before_external_group_by: GIB / 4, max_bytes_before_external_sort: GIB / 4 };

export const LANE_SETTINGS: Record<Lane, Record<string, number>> = {
  // An index is two more files to sync, and a part this small is read quickly without one. Its first merge adds it.
  ingest: { max_threads: 1, materialize_skip_indexes_on_insert: 0 },
  // Merging a block with itself doubles the cost of inserting it, and a round writes no row twice.
  analyze: { max_execution_time: 120, max_threads: 1, optimize_on_insert: 0 },
  read: { max_execution_time: 25, max_memory_usage: GIB, ...SPILL },
  upkeep: { max_memory_usage: GIB, mutations_sync: 1, ...SPILL },
};

/** The rows of a query. Their shape is what the caller's own SQL selects. */
export async function select<Row>(db: Database, query: Sql, lane: Lane = "read"): Promise<Row[]> {
  const lines = (await db.read(query, "JSONEachRow", lane)).toString().trimEnd();
  return JSON.parse(`[${lines.replaceAll("\n", ",")}]`);
}

export async function insertRows(db: Database, table: string, rows: readonly object[], lane: Lane): Promise<void> {
  const [first] = rows;
  if (!first) return;
  const wellFormed = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
  const data = [Buffer.from(rows.map((row) => JSON.stringify(row, wellFormed)).join("\n"))];
  await db.insert({ table, columns: Object.keys(first).join(", "), format: "JSONEachRow", data }, lane);
}

/** One of ClickHouse's own tables, from every shard. */
export const systemTable = (db: Database, table: string): Sql =>
  db.cluster ? sql`cluster(${db.cluster}, 'system', ${table})` : raw(`system.${table}`);

/** The table that holds a shard's own rows. */
export const localTable = (db: Database, table: string): string => (db.cluster ? `${table}_local` : table);

const ROWS_A_SHARE = 2_000_000;

/** Conditions that part a table's keys among them, so that a query for each needs bounded memory. */
export async function sharesOf(db: Database, table: string): Promise<((key: Sql) => Sql)[]> {
  const [counted] = await select<{ rows: number }>(db, sql`SELECT count() AS rows FROM ${raw(table)}`, "upkeep");
  const length = Math.floor((counted?.rows ?? 0) / ROWS_A_SHARE) + 1;
  return Array.from({ length }, (_, share) => (key) => sql`cityHash64(${key}) % ${length} = ${share}`);
}

/** Rejects when any shard cannot be read. */
export const checkReadable = (db: Database): Promise<unknown> => select(db, sql`SELECT count() FROM migrations`);
