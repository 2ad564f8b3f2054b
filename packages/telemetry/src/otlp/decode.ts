import { Attributes } from "./attributes.ts";
import type { Chunk } from "./chunk.ts";
import { Cursor } from "./cursor.ts";
import { Interner } from "./interner.ts";
import type { SharedValue } from "./long-value.ts";
import { NumberedTexts } from "./numbered-texts.ts";
import type { Sender, Span, SpanEvent } from "./span.ts";
import * as T from "./tags.ts";
import { names, type Packed, readBytes, readJson, readPair } from "./values.ts";

// Chunks were checked on receipt, so nothing here refuses.

export interface LogRecord extends SpanEvent {
  spanId: string;
  /** The encoded record, which is its only identity. */
  encoded: string;
}

const STATUS_ERROR = 2;
const NO_EVENTS: readonly SpanEvent[] = [];
/** Neighbours mostly have one parent. */
const parentIds = new Interner((hex) => hex, "hex");
const NO_PARENT = "0".repeat(16);

const HEX_DIGITS = Buffer.from("0123456789abcdef");

/** A call into Node for eight bytes takes several times as long as this. */
function readSpanId(cursor: Cursor, end: number): string {
  const { at, view } = cursor;
  if (end - at !== 8) return readBytes(cursor, end, "hex");
  cursor.at = end;
  return hexOf(view.getInt32(at), view.getInt32(at + 4));
}

const digit = (word: number, shift: number) => HEX_DIGITS[(word >>> shift) & 15] as number;

// biome-ignore format: one line for each word
const hexOf = (a: number, b: number) => String.fromCharCode(
  digit(a, 28), digit(a, 24), digit(a, 20), digit(a, 16), digit(a, 12), digit(a, 8), digit(a, 4), digit(a, 0),
  digit(b, 28), digit(b, 24), digit(b, 20), digit(b, 16), digit(b, 12), digit(b, 8), digit(b, 4), digit(b, 0),
);

function readEvent(cursor: Cursor, end: number): SpanEvent {
  const pairs = new Attributes();
  const event = { name: "", time: 0, attributes: pairs };
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.EVENT_ATTRIBUTE) readPair(cursor, cursor.end(end), pairs);
    else if (tag === T.EVENT_NAME) event.name = names.read(cursor, cursor.end(end));
    else if (tag === T.EVENT_TIME) event.time = cursor.time();
    else cursor.skip(tag, end);
  }
  return event;
}

function readStatus(cursor: Cursor, end: number, span: Span): void {
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.STATUS_CODE) span.failed = cursor.varint() === STATUS_ERROR;
    else if (tag === T.STATUS_MESSAGE) span.statusMessage = readBytes(cursor, cursor.end(end), "utf8");
    else cursor.skip(tag, end);
  }
}

function readSpan(cursor: Cursor, end: number, traceId: string, sender: Sender, packed: Packed): Span {
  const pairs = new Attributes();
  let events: SpanEvent[] | undefined;
  const span: Span = {
    traceId,
    id: "",
    parentId: "",
    name: "",
    kind: 0,
    start: 0,
    end: 0,
    failed: false,
    statusMessage: "",
    attributes: pairs,
    droppedAttributes: 0,
    events: NO_EVENTS,
    sender,
  };
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.SPAN_ATTRIBUTE) readPair(cursor, cursor.end(end), pairs, packed);
    else if (tag === T.SPAN_ID) span.id = readSpanId(cursor, cursor.end(end));
    else if (tag === T.SPAN_PARENT_ID) span.parentId = parentIds.read(cursor, cursor.end(end));
    else if (tag === T.SPAN_NAME) span.name = names.read(cursor, cursor.end(end));
    else if (tag === T.SPAN_KIND) span.kind = cursor.varint();
    else if (tag === T.SPAN_START) span.start = cursor.time();
    else if (tag === T.SPAN_END) span.end = cursor.time();
    else if (tag === T.SPAN_STATUS) readStatus(cursor, cursor.end(end), span);
    else if (tag === T.SPAN_DROPPED) span.droppedAttributes = cursor.varint();
    else if (tag === T.SPAN_EVENT) {
      events ??= [];
      events.push(readEvent(cursor, cursor.end(end)));
    } else cursor.skip(tag, end);
  }
  span.droppedAttributes += packed.lost;
  packed.lost = 0;
  if (events) span.events = events;
  if (span.parentId === NO_PARENT) span.parentId = "";
  return span;
}

function readLog(cursor: Cursor, end: number): LogRecord {
  const pairs = new Attributes();
  const encoded = cursor.bytes.toString("latin1", cursor.at, end);
  const log: LogRecord = { name: "", time: 0, attributes: pairs, body: undefined, spanId: "", encoded };
  let observed = 0;
  while (cursor.at < end) {
    const tag = cursor.varint();
    if (tag === T.LOG_ATTRIBUTE) readPair(cursor, cursor.end(end), pairs);
    else if (tag === T.LOG_BODY) log.body = readJson(cursor, cursor.end(end)) ?? undefined;
    else if (tag === T.LOG_SPAN_ID) log.spanId = readBytes(cursor, cursor.end(end), "hex");
    else if (tag === T.LOG_EVENT_NAME) log.name = names.read(cursor, cursor.end(end));
    else if (tag === T.LOG_TIME) log.time = cursor.time();
    else if (tag === T.LOG_OBSERVED_TIME) observed = cursor.time();
    else cursor.skip(tag, end);
  }
  log.time ||= observed;
  log.name ||= log.attributes.text("event.name") ?? "";
  return log;
}

export function readSender(bytes: Buffer): Sender {
  const cursor = new Cursor(bytes);
  const pairs = new Attributes();
  const sender = { resource: pairs, scopeName: "", scopeVersion: "" };
  while (cursor.at < bytes.length) {
    const isResource = cursor.varint() === T.SENDER_RESOURCE;
    const end = cursor.end(bytes.length);
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (isResource && tag === T.RESOURCE_ATTRIBUTE) readPair(cursor, cursor.end(end), pairs);
      else if (!isResource && tag === T.SCOPE_NAME) sender.scopeName = names.read(cursor, cursor.end(end));
      else if (!isResource && tag === T.SCOPE_VERSION) sender.scopeVersion = names.read(cursor, cursor.end(end));
      else cursor.skip(tag, end);
    }
  }
  return sender;
}

/** Turns restored chunks back into spans and log records. */
export class Decoder {
  readonly #senders = new Map<string, Sender>();

  constructor(private readonly shared: ReadonlyMap<string, SharedValue>) {}

  /** `texts` is of the chunk's trace, by collector and sender. */
  spans({ traceId, writer, sender: senderBytes, records }: Chunk, texts = new Map<string, NumberedTexts>()): Span[] {
    const read: Span[] = [];
    const key = senderBytes.toString("latin1");
    const sender = this.#senders.get(key) ?? readSender(senderBytes);
    this.#senders.set(key, sender);
    const cursor = new Cursor(records);
    let own: NumberedTexts | undefined;
    const numbered = () => {
      own ??= texts.get(writer + key) ?? texts.set(writer + key, new NumberedTexts()).get(writer + key);
      return own as NumberedTexts;
    };
    const packed: Packed = { shared: this.shared, numbered, latest: new Map(), lost: 0 };
    while (cursor.at < records.length) {
      cursor.varint();
      read.push(readSpan(cursor, cursor.end(records.length), traceId, sender, packed));
    }
    return read;
  }

  logs({ records }: Chunk): LogRecord[] {
    const read: LogRecord[] = [];
    const cursor = new Cursor(records);
    while (cursor.at < records.length) {
      cursor.varint();
      read.push(readLog(cursor, cursor.end(records.length)));
    }
    return read;
  }
}
