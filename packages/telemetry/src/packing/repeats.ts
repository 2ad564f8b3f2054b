import { Cursor, LENGTH, Output } from "../otlp/cursor.ts";
import type { Signal } from "../otlp/messages.ts";
import * as T from "../otlp/tags.ts";
import { LONG_TEXT_BYTES } from "../otlp/values.ts";
import { type Copy, CopyFinder } from "./copies.ts";
import { keys } from "./inspect.ts";

// A history may come in a form that packer.ts cannot continue, such as inside a whole request. So the records of a large chunk begin with a serial number,
// and a later chunk of the same trace and collector may name that number as its base. In its records, a stretch of
// content is then a patch: the bytes that are new, between copies from the base. Ids, times and counts are never in a
// patch, so a span keeps them even if its base is lost.

/** Smaller records are stored as they are. */
export const LARGE_RECORDS_BYTES = 16 * 1024;

/** This much of each end of a copy is stored again, so that a search finds any phrase of that length in one piece. */
const MARGIN_BYTES = 200;
const SHORTEST_COPY_BYTES = 2 * MARGIN_BYTES + 256;

/** Records as restoring gives them, with the serial number that they are stored under. */
export interface Base {
  serial: number;
  records: Buffer;
}

/**
 * A copy, with each record's tag and length in the fewest bytes. A sender may have used more, but restored records do
 * not, and a patch names places in those.
 */
export function baseOf(serial: number, records: Buffer): Base {
  const [cursor, out] = [new Cursor(records), new Output(records.length)];
  while (cursor.at < records.length) out.varint(cursor.varint()).sized(cursor.take(records.length));
  return { serial, records: out.written() };
}

function isListedAttribute(cursor: Cursor, end: number): boolean {
  if (cursor.at >= end || cursor.varint() !== T.KEY) return false;
  return keys.read(cursor, cursor.end(end)).isListed;
}

/** The stretches of a record's neighbouring fields that hold content. */
function contentIn(cursor: Cursor, end: number, attributeTag: number): [from: number, to: number][] {
  const stretches: [number, number][] = [];
  while (cursor.at < end) {
    const from = cursor.at;
    const tag = cursor.varint();
    if ((tag & 7) !== LENGTH) {
      cursor.skip(tag, end);
      continue;
    }
    const to = cursor.end(end);
    const isContent =
      (to - from >= LONG_TEXT_BYTES && tag !== T.SPAN_STATUS) ||
      (tag === attributeTag && isListedAttribute(cursor, to));
    cursor.at = to;
    const last = stretches.at(-1);
    if (isContent && last?.[1] === from) last[1] = to;
    else if (isContent) stretches.push([from, to]);
  }
  return stretches;
}

function patchOf(records: Buffer, from: number, to: number, copies: readonly Copy[]): Buffer {
  const patch = new Output();
  let written = from;
  for (const copy of copies) {
    patch.sized(records, written, copy.at + MARGIN_BYTES);
    patch.varint(copy.from + MARGIN_BYTES).varint(copy.length - 2 * MARGIN_BYTES);
    written = copy.at + copy.length - MARGIN_BYTES;
  }
  return patch.sized(records, written, to).written();
}

function patched(signal: Signal, { serial, records }: Base, base: Base): Buffer {
  const [finder, cursor, record] = [new CopyFinder(base.records), new Cursor(records), new Output()];
  const out = new Output().varint(T.SERIAL).varint(serial).varint(T.BASE_SERIAL).varint(base.serial);
  while (cursor.at < records.length) {
    cursor.varint();
    const end = cursor.end(records.length);
    let written = cursor.at;
    record.length = 0;
    for (const [from, to] of contentIn(cursor, end, signal === "traces" ? T.SPAN_ATTRIBUTE : T.LOG_ATTRIBUTE)) {
      const copies = finder.find(records, from, to, SHORTEST_COPY_BYTES);
      if (copies.length === 0) continue;
      record
        .copy(records, written, from)
        .varint(T.PATCH)
        .sized(patchOf(records, from, to, copies));
      written = to;
    }
    out.varint(T.GROUP_MEMBER).sized(record.copy(records, written, end).written());
  }
  return out.written();
}

/** Large records as they are stored, and the one of `bases` that they continue. Agents of one run may take turns. */
export function withoutRepeats(signal: Signal, sent: Base, bases: readonly Base[]): { stored: Buffer; base?: Base } {
  let best: { stored: Buffer; base: Base } | undefined;
  for (const base of bases) {
    const stored = patched(signal, sent, base);
    const saved = sent.records.length - stored.length;
    if (saved > LARGE_RECORDS_BYTES / 4 && stored.length < (best?.stored.length ?? Infinity)) best = { stored, base };
    if (saved > 0.8 * base.records.length) break;
  }
  return (
    best ?? {
      stored: new Output(sent.records.length + 16).varint(T.SERIAL).varint(sent.serial).copy(sent.records).written(),
    }
  );
}

export interface Heading {
  serial: number;
  baseSerial: number | undefined;
  /** What follows the heading. */
  records: Buffer;
}

/** `undefined` for records that are stored as they were sent, under no number. */
export function headingOf(stored: Buffer): Heading | undefined {
  if (stored[0] === T.GROUP_MEMBER || stored.length === 0) return undefined;
  const cursor = new Cursor(stored);
  if (cursor.varint() !== T.SERIAL) return undefined;
  const [serial, from] = [cursor.varint(), cursor.at];
  if (cursor.varint() !== T.BASE_SERIAL) return { serial, baseSerial: undefined, records: stored.subarray(from) };
  return { serial, baseSerial: cursor.varint(), records: stored.subarray(cursor.at) };
}

function applyPatch(cursor: Cursor, end: number, base: Buffer, out: Output): void {
  for (;;) {
    const newTo = cursor.end(end);
    out.copy(cursor.bytes, cursor.at, newTo);
    cursor.at = newTo;
    if (newTo === end) return;
    const from = cursor.varint();
    out.copy(base, from, from + cursor.varint());
  }
}

/** Patched records as they were sent. Without their base, a span lacks its patches and says that it dropped attributes. */
export function unpatched(signal: Signal, records: Buffer, base: Buffer | undefined): Buffer {
  const size = records.length + (base?.length ?? 0);
  const [cursor, out, record] = [new Cursor(records), new Output(size), new Output(size)];
  while (cursor.at < records.length) {
    cursor.varint();
    const end = cursor.end(records.length);
    let [written, isWhole] = [cursor.at, true];
    record.length = 0;
    while (cursor.at < end) {
      const from = cursor.at;
      const tag = cursor.varint();
      if (tag !== T.PATCH) {
        cursor.skip(tag, end);
        continue;
      }
      record.copy(records, written, from);
      written = cursor.end(end);
      if (base) applyPatch(cursor, written, base, record);
      else isWhole = false;
      cursor.at = written;
    }
    record.copy(records, written, end);
    if (!isWhole && signal === "traces") record.varint(T.SPAN_DROPPED).varint(1);
    out.varint(T.GROUP_MEMBER).sized(record.written());
  }
  return out.written();
}
