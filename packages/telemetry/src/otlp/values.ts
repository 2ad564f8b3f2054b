import type { Json, JsonObject } from "@toolglass/core/json";
import { keepDigits } from "@toolglass/core/long-integers";
import type { AttributeValue } from "./attributes.ts";
import { Cursor } from "./cursor.ts";
import { Interner } from "./interner.ts";
import { LongText, LongValue, type SharedValue } from "./long-value.ts";
import type { NumberedTexts } from "./numbered-texts.ts";
import * as T from "./tags.ts";
import { USUAL_KEYS } from "./usual-keys.ts";

/** Text of this many bytes stays bytes until it is read, and may be packed. */
export const LONG_TEXT_BYTES = 256;

export const names = new Interner((text) => text);

/** What packed values refer to: shared values by hash, numbered texts, and the chunk's last long text under each key. */
export interface Packed {
  shared: ReadonlyMap<string, SharedValue>;
  numbered(): NumberedTexts;
  latest: Map<string, LongText>;
  /** How many values could not be made whole. */
  lost: number;
}

/** An integer past 2^53 that stands alone is kept as its digits. */
const alone = (value: AttributeValue | bigint): AttributeValue => (typeof value === "bigint" ? String(value) : value);

const plain = (value: AttributeValue): Json => (value instanceof LongValue ? value.value() : value);

/** Within a list or an object it stays a number, as a schema expects, with its digits beside it. */
function member(holder: object, key: string | number, value: AttributeValue | bigint): AttributeValue {
  if (typeof value !== "bigint") return value;
  keepDigits(holder, key, String(value));
  return Number(value);
}

function readList(cursor: Cursor, end: number): Json[] {
  const items: Json[] = [];
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.LIST_ITEM)
      items.push(plain(member(items, items.length, readValue(cursor, cursor.end(end), "", undefined))));
    else cursor.skip(tag, end);
  }
  return items;
}

function readObject(cursor: Cursor, end: number): JsonObject {
  const pairs = new Map<string, AttributeValue>();
  const object: JsonObject = Object.create(null);
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.LIST_ITEM) readPair(cursor, cursor.end(end), pairs, undefined, object);
    else cursor.skip(tag, end);
  }
  for (const [key, value] of pairs) object[key] = plain(value);
  return object;
}

function readText(cursor: Cursor, end: number): string | LongText {
  if (end - cursor.at < LONG_TEXT_BYTES) return names.read(cursor, end);
  const text = new LongText(cursor.bytes.subarray(cursor.at, end));
  cursor.at = end;
  return text;
}

export function readBytes(cursor: Cursor, end: number, encoding: BufferEncoding): string {
  const from = cursor.at;
  cursor.at = end;
  return cursor.bytes.toString(encoding, from, end);
}

function readValue(cursor: Cursor, end: number, key: string, packed: Packed | undefined): AttributeValue | bigint {
  let value: AttributeValue | bigint = null;
  let kept = 0;
  let serial = 0;
  let baseSerial = 0;
  let added: Buffer | undefined;
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.STRING_VALUE) value = readText(cursor, cursor.end(end));
    else if (tag === T.INT_VALUE) value = cursor.int64();
    else if (tag === T.ARRAY_VALUE) value = readList(cursor, cursor.end(end));
    else if (tag === T.BOOL_VALUE) value = cursor.varint() !== 0;
    else if (tag === T.KVLIST_VALUE) value = readObject(cursor, cursor.end(end));
    else if (tag === T.BYTES_VALUE) value = readBytes(cursor, cursor.end(end), "base64");
    else if (tag === T.SHARED_HASH) value = packed?.shared.get(readBytes(cursor, cursor.end(end), "hex")) ?? null;
    else if (tag === T.BASE_TEXT_SERIAL) baseSerial = cursor.varint();
    else if (tag === T.TEXT_SERIAL) serial = cursor.varint();
    else if (tag === T.ADDED_TEXT) added = cursor.take(end);
    else if (tag === T.KEPT_BYTES) kept = cursor.varint();
    else if (tag === T.ADDED_BYTES) {
      const [base, tail] = [packed?.latest.get(key), cursor.take(end)];
      value = kept === base?.length && tail.length === 0 ? base : new LongText(tail, base, kept);
    } else {
      if (tag === T.DOUBLE_VALUE) value = cursor.view.getFloat64(cursor.at, true);
      cursor.skip(tag, end);
    }
  }
  if (!packed || serial + baseSerial === 0) return value;
  const text = packed.numbered().textOf(key, serial, baseSerial, added);
  if (!text) packed.lost++;
  return text ?? null;
}

export const readJson = (cursor: Cursor, end: number): Json => plain(alone(readValue(cursor, end, "", undefined)));

/** An encoded `AnyValue`. */
export const decodeValue = (bytes: Buffer): Json => readJson(new Cursor(bytes), bytes.length);

/** Reads a `KeyValue` into `pairs`, which are attributes unless they are for `holder`. */
export function readPair(
  cursor: Cursor,
  end: number,
  pairs: { set(key: string, value: AttributeValue): unknown },
  packed?: Packed,
  holder?: JsonObject,
): void {
  let key = "";
  let value: AttributeValue | bigint = null;
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.KEY) key = names.read(cursor, cursor.end(end));
    else if (tag === T.KEY_NUMBER) key = USUAL_KEYS[cursor.varint()] ?? "";
    else if (tag === T.VALUE) value = readValue(cursor, cursor.end(end), key, packed);
    else cursor.skip(tag, end);
  }
  if (value instanceof LongText) packed?.latest.set(key, value);
  if (value !== null) pairs.set(key, holder ? member(holder, key, value) : alone(value));
}
