import { DAY } from "@toolglass/core/durations";
import { messageType } from "@toolglass/telemetry/otlp/messages";
import { USUAL_KEYS } from "@toolglass/telemetry/otlp/usual-keys";
import { anyOf, type Sql, sql } from "../../store/sql.ts";
import { inBuckets, type Range } from "../rows.ts";
import { patternOf, plainestPartOf } from "./text-pattern.ts";

// Stored spans keep their text as plain UTF-8 inside protobuf, so ClickHouse can search their bytes as they lie.

/** Chunks are large: the default of 65,409 a block would pass a query's memory limit. */
const CHUNKS_A_BLOCK = 256;

/** A start in 1970 is no start: such a span belongs to a run of any time. */
const NO_START = 365 * DAY;

/** Stands between texts that are searched as one, so that no match runs from one into the next. */
const APART = "\x01";

const KEY_VALUE = messageType("KeyValue");

const NAME = "[!#-~]+";
const MAY_BE_NAME = new RegExp(`^${NAME}$`);

/** A `KeyValue` up to its value. Its tag and size are captured and kept, since the end of a value can look like them. */
const attributeName = (tags: string) => String.raw`([${tags}]\C{1,4}\n\C)${NAME}\x12`;

/** Up to the first key of a structured value. Such keys are part of the value, so this is kept too. */
const STRUCTURE = String.raw`\x32\C{1,3}\n\C{1,3}\n`;

/** A span's attribute up to its value, where its key is a number. What follows can look like a name, so this is passed over. */
const NUMBERED = String.raw`\x4a\C{1,4}\x60\C\x12`;

/** The attributes of events, links, log records and spans. */
const RECORD_NAMES = `(${STRUCTURE}|${NUMBERED})|${attributeName(String.raw`\x1a\x22\x32\x4a`)}`;
const RESOURCE_NAMES = `(${STRUCTURE})|${attributeName(String.raw`\x0a`)}`;

/** A sender's first field, by the size in its second and third bytes. The rest names the instrumentation. */
const RESOURCE = sql`substring(sender, 1, multiIf((reinterpretAsUInt8(substring(sender, 2, 1)) AS low) < 128, 2 + low,
  (reinterpretAsUInt8(substring(sender, 3, 1)) AS high) < 128, 3 + low - 128 + 128 * high, length(sender)))`;

const bytesOf = (pair: object) => Buffer.from(KEY_VALUE.encode(KEY_VALUE.fromObject(pair)).finish()).toString("hex");
const hasBytes = (hex: string) => sql`(position(records, unhex(${hex})) > 0 OR position(sender, unhex(${hex})) > 0)`;
const isInteger = (text: string) => /^-?\d{1,18}$/.test(text);

/** The first test spares most rows the second, which is slower. `values` is `column` without what must not match. */
const holds = (text: string, column: Sql, values = column) =>
  sql`if(position(lower(${column}), ${plainestPartOf(text).toLowerCase()}) > 0, match(${values}, ${patternOf(text)}), 0)`;

const holdsInValue = (text: string, column: Sql, names: string) =>
  holds(
    text,
    column,
    MAY_BE_NAME.test(text) ? sql`replaceRegexpAll(${column}, ${names}, ${`\\1\\2${APART}`})` : column,
  );

/** In any value or name of a span, or value of its resource. Ids and whole numbers are shown as text, and stored as bytes. */
function hasText(text: string): Sql {
  return anyOf([
    holdsInValue(text, sql`records`, RECORD_NAMES),
    holdsInValue(text, RESOURCE, RESOURCE_NAMES),
    ...(/^(?:[\da-f]{16}){1,2}$/i.test(text) ? [hasBytes(text)] : []),
    ...(isInteger(text) ? [hasBytes(bytesOf({ value: { intValue: text } }))] : []),
  ]);
}

/** `KEY=VALUE` on a span or its resource, with the value as text or as whatever else it can be read as. */
function hasAttribute(attribute: string): Sql {
  const at = attribute.indexOf("=");
  const [key, text] = [attribute.slice(0, at), attribute.slice(at + 1)];
  const values = [
    { stringValue: text },
    ...(isInteger(text) ? [{ intValue: text }] : []),
    ...(/^-?\d+(?:\.\d+)?$/.test(text) ? [{ doubleValue: Number(text) }] : []),
    ...(/^(?:true|false)$/.test(text) ? [{ boolValue: text === "true" }] : []),
  ];
  const pairs = values.map((value) => bytesOf({ key, value }));
  // Only a span's own attributes have numbers, and only since storage format 2.
  const keyNumber = USUAL_KEYS.indexOf(key);
  if (keyNumber >= 0) for (const value of values) pairs.push(bytesOf({ keyNumber }) + bytesOf({ value }));
  return anyOf(pairs.map(hasBytes));
}

/** The keys of the runs that have a chunk of spans or log records which meets the condition. */
const runsWithChunk = (condition: Sql, { from, to }: Range) => sql`
  SELECT toFixedString(if(target = '', unhex(hex(trace_id)), unhex(target)), 16)
  FROM (SELECT source, target FROM links FINAL WHERE source_is_trace AND is_current) AS linked
  GLOBAL RIGHT JOIN (SELECT DISTINCT trace_id FROM spans
    PREWHERE start < ${to} AND (start >= ${from} OR start < ${NO_START}) AND signal IN (1, 2) WHERE ${condition}
    SETTINGS max_block_size = ${CHUNKS_A_BLOCK}) AS found
    ON linked.source = lower(hex(found.trace_id))`;

/** A run's headline and findings are in our own words, which no span holds. */
function runsSaidToHave(text: string, range: Range): Sql {
  const lines = sql`arrayMap((subject, message, cause) -> concat(subject, ': ', message, ${APART}, cause),
    findings.subject, findings.message, findings.cause)`;
  const said = sql`arrayStringConcat(arrayPushBack(${lines}, headline), ${APART})`;
  return sql`SELECT run_key FROM slices FINAL WHERE ${inBuckets(range)} AND headline != '' AND ${holds(text, said)}`;
}

/** Conditions on `slices` for what a run says anywhere, rather than in one of its dimensions. */
export function spanConditions({ text, attribute }: { text?: string; attribute?: string }, range: Range): Sql[] {
  const found = [
    ...(text ? [sql`${runsWithChunk(hasText(text), range)} UNION ALL ${runsSaidToHave(text, range)}`] : []),
    ...(attribute ? [runsWithChunk(hasAttribute(attribute), range)] : []),
  ];
  return found.map((keys) => sql`run_key GLOBAL IN (${keys})`);
}
