import { bitsOf, FROZEN, PROMPT_KEY } from "./slice-format.ts";
import { raw, sql } from "./sql.ts";
import { type Doomed, nested, type Table } from "./table.ts";

// Every table, once. To add a table, a column or an index, add it here: each start creates what the store lacks, and
// rows from before read a new column as empty. A key, or a released column's type, cannot change: declare a new one.
// Only `LABEL` and `WORD` may stand for each other, since both take the same inserts and queries. A store keeps the one it has.
// Times are milliseconds since 1970, so no time zone can shift them.

const ID = "FixedString(16)";
const LABEL = "LowCardinality(String)";
/** In a list, a `LABEL` takes several times as long to merge, even an empty one. It is for what most queries group by. */
const WORD = "String";
const PACKED = "String CODEC(ZSTD(1))";

/** A part is one file until it is large, and is then merged a column at a time, in a third of the memory. */
const MANY_COLUMNS = "min_bytes_for_wide_part = 134217728, vertical_merge_algorithm_min_rows_to_activate = 1";

const each = (type: string, ...names: string[]) => Object.fromEntries(names.map((name) => [name, type]));
const numbered = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

const PAYERS = ["team", "project", "key_id", "account"];
const SCHEMA = ["kind", "schema_id", "version", "fingerprint", "shape"];
const TIMED = { offset: "UInt32", duration: "Float32", flags: "UInt16" };

/** A run that has only its verdicts left keeps no schema, since one may be made of its user's values. */
const namedBySlices = (column: string) =>
  sql`SELECT arrayJoin(${raw(column)}) AS used FROM slices WHERE version < ${FROZEN}`;
const TOOLSETS_IN_USE = namedBySlices("model_calls.toolset");
/** A call that sent only the fingerprint does not keep the text of another's. */
const PROMPTS_IN_USE = namedBySlices(`arrayMap(name -> concat('${PROMPT_KEY}', name), arrayFilter(
  (name, bits) -> bitAnd(bits, ${bitsOf("modelCall").instructions}) != 0, model_calls.prompt, model_calls.flags))`);

/** By two columns of hex. The sweep that follows a late write knows only the traces of a linked run, and not its key. */
const ofKeyOrTrace =
  (key: string, trace: string) =>
  ({ keys, traces }: Doomed) =>
    sql`toFixedString(unhex(${raw(key)}), 16) IN ${keys} OR toFixedString(unhex(${raw(trace)}), 16) IN ${traces}`;

/** State that describes this store or its collectors, and would mislead another. */
const OWN_STATE = [
  "epoch",
  "reanalysis",
  "retention",
  "generation",
  "restore",
  "damage",
  "check",
  "collector",
  "alert_lease",
  // It holds keys, and a restored copy must not page the people of the original.
  "alert_destination",
];

const DECLARED = {
  /** The truth: see telemetry's otlp/chunk.ts. */
  spans: {
    columns: {
      trace_id: ID,
      signal: "UInt8",
      ...each("UInt64", "writer", "batch", "received", "start", "count"),
      size: "UInt64 DEFAULT length(records)",
      shared: `Array(${ID})`,
      sender: PACKED,
      records: PACKED,
    },
    indexes: { by_received: "received TYPE minmax GRANULARITY 4", by_start: "start TYPE minmax GRANULARITY 4" },
    // Partitions follow arrival, so a sender's clock cannot spread an insert over many.
    engine: "MergeTree PARTITION BY intDiv(received, 604800000) ORDER BY trace_id",
    shardBy: "cityHash64(trace_id)",
    settings: "index_granularity = 1024, index_granularity_bytes = 1048576, min_bytes_for_wide_part = 268435456",
    removal: { rowsOf: ({ traces }) => sql`trace_id IN ${traces}` },
    backup: { key: "trace_id", owner: "trace_id" },
    ifLost: "Lost: spans or log records that had not been counted yet, or were repeats",
  },

  /** Schemas and lists of tools as they were sent, once for all the chunks that name them. */
  shared_values: {
    columns: { hash: ID, value: PACKED, generation: "UInt64" },
    engine: "ReplacingMergeTree ORDER BY hash",
    shardBy: "cityHash64(hash)",
    settings: "index_granularity = 64",
    removal: { key: "hash", uses: sql`SELECT arrayJoin(shared) AS used FROM spans` },
    backup: { key: "hash" },
    ifLost: "Lost: schemas and lists of tools, until they are sent again",
  },

  /** How far each collector has analysed what it acknowledged. */
  writers: {
    columns: { ...each("UInt64", "writer", "settled_batch", "settled_before", "heartbeat"), closed: "UInt8" },
    engine: "ReplacingMergeTree(heartbeat) ORDER BY writer",
    shardBy: "writer",
    removal: "holds nothing of a run",
    backup: "left out",
  },

  /** What analysis found: see analyze/results/slices.ts. */
  slices: {
    columns: {
      bucket: "UInt32",
      run_key: ID,
      ...each(LABEL, "service", "environment", "release"),
      version: "UInt64",
      trace_id: ID,
      flags: "UInt16",
      ...each("UInt64", "run_start", "run_end", "received"),
      duration: "Float32",
      ...each(LABEL, "run_name", "status"),
      ...each("String", "headline", "path", "session", "user"),
      ...each(LABEL, ...PAYERS),
      ...each(`Array(${WORD})`, "models", "prompts"),
      labels: LABEL,
      ...each("UInt32", "span_count", "model_call_count", "tool_call_count"),
      cost: "Float64",
      ...nested("spans", { offset: "UInt32" }),
      ...nested("model_calls", {
        ...TIMED,
        model: LABEL,
        ...each(WORD, "provider", "prompt", "outcome", "stack", "toolset", "cache_miss"),
        ...each("UInt32", "input", "cached", "output"),
        ...each("Float64", "cost", "wasted", "retried", "cache_loss"),
        ...each(WORD, ...PAYERS, "user", "agent", "labels"),
        first_chunk: "Float32",
      }),
      ...nested("tool_calls", {
        ...TIMED,
        ...each(LABEL, "tool", "outcome", "model", "previous"),
        ...each(WORD, "prompt", "suggestion", "next", "stack", "agent", "labels"),
        arguments: "String",
      }),
      ...nested("attempts", {
        ...TIMED,
        ...each(LABEL, ...SCHEMA, "model"),
        ...each(WORD, "prompt", "outcome", "number", "after", "changed"),
        ...each(WORD, "requested_mode", "actual_mode", "action", "reason"),
        wasted: "Float64",
      }),
      ...nested("violations", {
        offset: "UInt32",
        flags: "UInt16",
        ...each(WORD, ...SCHEMA, "model", "prompt", "field", "keyword"),
        value: "String",
      }),
      ...nested("gaps", { offset: "UInt32", ...each(WORD, "name", "cause", "stack") }),
      ...nested("findings", {
        offset: "UInt32",
        ...each(WORD, "problem", "kind", "subject", "cause", "model", "prompt", "version"),
        wasted: "Float64",
        message: "String",
      }),
      ...nested("scores", {
        offset: "UInt32",
        name: WORD,
        value: "Float64",
        ...each("UInt16", "is_verdict", "of_session"),
      }),
    },
    indexes: { by_session: "session TYPE bloom_filter(0.001) GRANULARITY 1" },
    // Thirty days a partition, with clocks before 2019 or after 2043 gathered at the two ends.
    engine: `ReplacingMergeTree(version) PARTITION BY least(greatest(intDiv(bucket, 8640), 600), 900)
      PRIMARY KEY (bucket, run_key) ORDER BY (bucket, run_key, service, environment, release)`,
    shardBy: "cityHash64(run_key)",
    settings: `index_granularity = 1024, ${MANY_COLUMNS}`,
    removal: {
      rowsOf: ({ traces, keys }) => sql`run_key IN ${keys} OR trace_id IN ${traces}`,
      outlivesContent: sql`version = ${FROZEN}`,
    },
    // The others are made again from their spans.
    backup: { key: "bucket", isNumbered: true, owner: "trace_id", where: sql`version = ${FROZEN}` },
    ifLost: "They are computed again, except those of runs whose content has expired",
  },

  /** What lone model calls are linked by: see lone-calls.ts. */
  lone_calls: {
    columns: {
      key: "String",
      is_offer: "UInt8",
      trace: "String",
      ...each("UInt64", "time", "version"),
      summary: PACKED,
    },
    engine: "ReplacingMergeTree(version) ORDER BY (key, is_offer, trace)",
    shardBy: "cityHash64(key)",
    settings: "index_granularity = 512",
    removal: { rowsOf: ({ traces }) => sql`toFixedString(unhex(trace), 16) IN ${traces}` },
    backup: "left out",
  },

  /** What sessions are judged and opened by: see turns.ts. */
  turns: {
    columns: { key: "String", run: "String", trace: "String", version: "UInt64", summary: PACKED },
    engine: "ReplacingMergeTree(version) ORDER BY (key, run)",
    shardBy: "cityHash64(key)",
    settings: "index_granularity = 512",
    removal: { rowsOf: ofKeyOrTrace("run", "trace"), outlivesContent: true },
    backup: { key: "key", owner: "unhex(trace)", zeroed: "version" },
  },

  /** Joins the traces of lone model calls to the run that they share, in both directions: see links.ts. */
  links: {
    columns: { source: "String", target: "String", source_is_trace: "UInt8", is_current: "UInt8 DEFAULT 1" },
    engine: "ReplacingMergeTree ORDER BY (source, target)",
    shardBy: "cityHash64(source)",
    settings: "index_granularity = 512",
    removal: { rowsOf: ofKeyOrTrace("source", "target"), outlivesContent: true },
    backup: { key: "source", owner: "unhex(if(source_is_trace, source, target))" },
  },

  /** The schemas, toolsets and prompts that slices name. */
  definitions: {
    columns: { fingerprint: "String", definition: PACKED, generation: "UInt64" },
    engine: "ReplacingMergeTree ORDER BY fingerprint",
    shardBy: "cityHash64(fingerprint)",
    settings: "index_granularity = 128",
    removal: {
      key: "fingerprint",
      uses: sql`${namedBySlices("attempts.fingerprint")} UNION ALL ${TOOLSETS_IN_USE} UNION ALL ${PROMPTS_IN_USE}
        UNION ALL SELECT JSONExtractString(arrayJoin(JSONExtractArrayRaw(definition, 'tools')), 'fingerprint')
          FROM definitions WHERE fingerprint GLOBAL IN (${TOOLSETS_IN_USE})`,
    },
    backup: "left out",
  },

  /** How many slices were ever written to each hour, which tells whether its rollups are current. */
  activity: {
    columns: {
      hour: "UInt32",
      writes: "SimpleAggregateFunction(sum, UInt64)",
      run_end: "SimpleAggregateFunction(max, UInt64)",
    },
    engine: "AggregatingMergeTree ORDER BY hour",
    shardBy: "hour",
    removal: "holds nothing of a run",
    backup: "left out",
  },

  /** One row holds all the cells of one rollup for one hour or day, so recomputing replaces them at once. */
  rollups: {
    columns: {
      rollup: LABEL,
      hours: "UInt8",
      period: "UInt32",
      writes: "UInt64",
      ...nested("cells", { ...each(LABEL, ...numbered("d", 16)), ...each("Float64", ...numbered("m", 24)) }),
    },
    engine: "ReplacingMergeTree(writes) ORDER BY (rollup, hours, period)",
    shardBy: "period",
    settings: `index_granularity = 32, index_granularity_bytes = 2097152, ${MANY_COLUMNS}`,
    removal: "computed again",
    backup: "left out",
  },

  /** Written once every rollup of a period is in place. */
  rollup_marks: {
    columns: { layout: LABEL, hours: "UInt8", period: "UInt32", writes: "UInt64" },
    engine: "ReplacingMergeTree(writes) ORDER BY (layout, hours, period)",
    shardBy: "period",
    removal: "holds nothing of a run",
    backup: "left out",
  },

  /** Small values by key, such as the state of problems and alerts: see state.ts. */
  state: {
    columns: { kind: LABEL, key: "String", value: "String", revision: "UInt64" },
    engine: "ReplacingMergeTree(revision) ORDER BY (kind, key)",
    shardBy: "cityHash64(kind, key)",
    removal: "by its writer",
    backup: { key: "key", where: sql`kind NOT IN (${OWN_STATE})` },
    ifLost: "Lost: decisions on problems, the state of alerts, or what was saved in the browser",
  },

  /** Workspaces, keys, roles and sessions, in the database of `default` alone: see directory.ts. */
  access: {
    columns: { kind: LABEL, key: "String", value: "String", revision: "UInt64" },
    engine: "ReplacingMergeTree(revision) ORDER BY (kind, key)",
    shardBy: "cityHash64(kind, key)",
    removal: "holds nothing of a run",
    backup: "left out",
    ifLost: "Lost: workspaces, keys and roles, or their ends. Check them all, and make again what is missing",
  },

  /** See audit-log.ts. A restore could forge it, so it is in no backup. */
  audit_log: {
    columns: { id: "String", time: "UInt64", who: "String", kind: LABEL, what: "String" },
    engine: "ReplacingMergeTree ORDER BY id",
    shardBy: "cityHash64(id)",
    removal: "holds nothing of a run",
    backup: "left out",
    ifLost: "Lost: entries of the audit log",
  },

  /** The page of each run whose content has expired, as JSON. */
  expired_runs: {
    columns: { trace_id: ID, detail: PACKED },
    engine: "ReplacingMergeTree ORDER BY trace_id",
    shardBy: "cityHash64(trace_id)",
    settings: "index_granularity = 256, index_granularity_bytes = 1048576",
    removal: { rowsOf: ({ traces }) => sql`trace_id IN ${traces}`, outlivesContent: true },
    backup: { key: "trace_id", owner: "trace_id" },
    ifLost: "Lost: the pages of runs whose content has expired",
  },

  /** Traces that take no more spans: see tombstones.ts. */
  tombstones: {
    columns: { trace_id: ID, closure: "Enum8('expired' = 1, 'deleted' = 2)" },
    engine: "ReplacingMergeTree ORDER BY (trace_id, closure)",
    shardBy: "cityHash64(trace_id)",
    settings: "index_granularity = 256",
    removal: { rowsOf: ({ traces }) => sql`closure = 'expired' AND trace_id IN ${traces}`, outlivesContent: true },
    backup: { key: "trace_id", owner: "trace_id" },
    ifLost: "Lost: the ids of removed runs, which a resend or an old backup could now bring back",
  },

  /** Removals that are not finished: see retention/sweeper.ts. */
  sweeps: {
    columns: {
      id: "UInt64",
      ordered: "UInt64",
      fate: LABEL,
      traces: `Array(${ID})`,
      links: `Array(${ID})`,
      hours: "Array(UInt32)",
      sessions: "Array(String)",
    },
    engine: "MergeTree ORDER BY id",
    shardBy: "id",
    removal: "by its writer",
    backup: "left out",
    ifLost: "Lost: deletions that were not finished, which must be ordered again",
  },

  /** The lists by which rows are being erased: see erase.ts. */
  staged_lists: {
    columns: { id: "UInt64", name: LABEL, staged: "UInt64", member: "String" },
    engine: "MergeTree PARTITION BY id ORDER BY name",
    shardBy: "id",
    removal: "by its writer",
    backup: "left out",
  },

  /** The formats that the store has had. */
  migrations: {
    columns: { format: "UInt32", shards: "UInt32" },
    engine: "ReplacingMergeTree ORDER BY format",
    shardBy: "format",
    removal: "holds nothing of a run",
    backup: "left out",
  },
} satisfies Record<string, Table>;

export type TableName = keyof typeof DECLARED;

export const TABLES: Record<TableName, Table> = DECLARED;

/** In the order in which a run's rows are erased. */
export const TABLE_NAMES = Object.keys(TABLES) as TableName[];
