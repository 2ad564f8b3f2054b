import { CHUNK_COLUMNS, ID_BYTES, ROW_KINDS } from "@toolglass/telemetry/otlp/chunk";
import { type Database, type Insert, type Lane, select } from "./database.ts";
import { idList, tupleList } from "./lists.ts";
import { idOf, raw, type Sql, sql, withList } from "./sql.ts";
import { TABLES } from "./tables.ts";

// Reads and writes of the table that holds what was sent.

const IS_CHUNK = sql`signal != ${ROW_KINDS.blob}`;

/** A row may be many megabytes, so the default of 65,409 a block could take gigabytes. */
const SMALL_BLOCKS = sql`SETTINGS max_block_size = 256`;

export const insertChunks = (db: Database, rows: readonly Buffer[]): Promise<void> =>
  db.insert({ table: "spans", columns: CHUNK_COLUMNS, format: "RowBinary", data: rows }, "ingest");

/** For rows in RowBinary that may be stored already. A chunk that continues another cannot be read twice. */
export function insertMissingChunks(db: Database, { columns, data }: Insert): Promise<void> {
  const structure = columns.split(", ").map((name) => `${name} ${TABLES.spans.columns[name]}`);
  const rows = withList({ structure: structure.join(", "), rows: Buffer.concat(data) });
  const stored = sql`SELECT trace_id, writer, batch FROM spans WHERE trace_id IN (SELECT trace_id FROM ${rows})`;
  const missing = sql`SELECT * FROM ${rows} WHERE (trace_id, writer, batch) NOT IN (${stored})`;
  return db.run(sql`INSERT INTO spans (${raw(columns)}) ${missing}`, "ingest");
}

/** Every chunk of the traces, as RowBinary. */
export async function readChunkRows(db: Database, traceIds: readonly string[], lane: Lane): Promise<Buffer[]> {
  if (traceIds.length === 0) return [];
  const query = sql`SELECT ${raw(CHUNK_COLUMNS)} FROM spans PREWHERE trace_id IN ${idList(traceIds)} AND ${IS_CHUNK}`;
  return [await db.read(query, "RowBinary", lane)];
}

export interface Size {
  bytes: number;
  records: number;
}

export async function sizesOf(db: Database, traceIds: readonly string[], lane: Lane): Promise<Map<string, Size>> {
  if (traceIds.length === 0) return new Map();
  const query = sql`SELECT lower(hex(trace_id)) AS id, sum(size + length(sender)) AS bytes, sum(count) AS records FROM spans
    WHERE trace_id IN ${idList(traceIds)} GROUP BY trace_id`;
  return new Map((await select<Size & { id: string }>(db, query, lane)).map((size) => [size.id, size]));
}

/** The chunks of one trace that one insert stored. */
export interface Delivery extends Size {
  traceId: string;
  writer: number;
  batch: number;
  chunks: number;
}

/** As they arrived, and each collector's in its own order. */
export function deliveriesOf(db: Database, traceIds: readonly string[], lane: Lane): Promise<Delivery[]> {
  const query = sql`SELECT lower(hex(trace_id)) AS traceId, writer, batch, count() AS chunks, sum(size) AS bytes, sum(count) AS records
    FROM spans WHERE trace_id IN ${idList(traceIds)} AND ${IS_CHUNK} GROUP BY trace_id, writer, batch
    ORDER BY min(received), writer, batch, trace_id`;
  return select(db, query, lane);
}

/** Their chunks, as RowBinary. */
export function readDeliveries(db: Database, deliveries: readonly Delivery[], lane: Lane): Promise<Buffer> {
  const wanted = tupleList(
    ["String", "UInt64", "UInt64"],
    deliveries.map(({ traceId, writer, batch }) => [traceId, writer, batch]),
  );
  const query = sql`SELECT ${raw(CHUNK_COLUMNS)} FROM spans
    PREWHERE trace_id IN ${idList(new Set(deliveries.map(({ traceId }) => traceId)))} AND ${IS_CHUNK}
      AND (lower(hex(trace_id)), writer, batch) IN ${wanted} ${SMALL_BLOCKS}`;
  return db.read(query, "RowBinary", lane);
}

/** `undefined` when the trace has none of that hash. */
export async function readBlob(db: Database, traceId: string, hash: string): Promise<string | undefined> {
  const query = sql`SELECT records FROM spans
    PREWHERE trace_id = ${idOf(traceId)} AND signal = ${ROW_KINDS.blob} AND sender = ${hash} LIMIT 1`;
  return (await select<{ records: string }>(db, query))[0]?.records;
}

export async function countChunks(db: Database): Promise<number> {
  return (await select<{ rows: number }>(db, sql`SELECT count() AS rows FROM spans`, "upkeep"))[0]?.rows ?? 0;
}

/** The trace id of each of that many chunks, as bytes, about a million at a time. */
export async function* storedTraceIds(db: Database, chunks: number): AsyncGenerator<Buffer> {
  const pages = Math.ceil(chunks / 1_000_000);
  for (let page = 0; page < pages; page++)
    yield db.read(
      sql`SELECT trace_id FROM spans WHERE cityHash64(trace_id) % ${pages} = ${page}`,
      "RowBinary",
      "upkeep",
    );
}

/** About what one round of analysis takes. */
const PAGE_RECORDS = 40_000;
const PAGE_TRACES = 2000;

export async function countTraces(db: Database): Promise<number> {
  return (
    (await select<{ traces: number }>(db, sql`SELECT uniq(trace_id) AS traces FROM spans`, "upkeep"))[0]?.traces ?? 0
  );
}

/** The ids of the stored traces, in order and a bounded page at a time. With a `condition`, those with a chunk that meets it. */
export async function* tracePages(
  db: Database,
  lane: Lane,
  { condition = sql`1`, after = "00".repeat(ID_BYTES) }: { condition?: Sql; after?: string },
): AsyncGenerator<string[], undefined> {
  for (;;) {
    const query = sql`SELECT lower(hex(trace_id)) AS id, sum(count) AS records FROM spans
      WHERE ${condition} AND trace_id > ${idOf(after)}
      GROUP BY trace_id ORDER BY trace_id LIMIT ${PAGE_TRACES} SETTINGS optimize_aggregation_in_order = 1`;
    const traces = await select<{ id: string; records: number }>(db, query, lane);
    const page: string[] = [];
    let records = 0;
    for (const trace of traces) {
      if (records >= PAGE_RECORDS) break;
      page.push(trace.id);
      records += trace.records;
      after = trace.id;
    }
    if (page.length > 0) yield page;
    if (page.length === traces.length && traces.length < PAGE_TRACES) return;
  }
}
