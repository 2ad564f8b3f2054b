import { isSecretKey } from "@toolglass/core/credentials";
import { MAX_DEPTH } from "@toolglass/core/json";
import { isSharedKey } from "../dialects/index.ts";
import type { Cursor } from "../otlp/cursor.ts";
import { Interner } from "../otlp/interner.ts";
import { MalformedError, type Signal } from "../otlp/messages.ts";
import * as T from "../otlp/tags.ts";
import { USUAL_KEYS } from "../otlp/usual-keys.ts";
import { LONG_TEXT_BYTES } from "../otlp/values.ts";
import { firstBlob, SMALLEST_BLOB_BYTES } from "./blobs.ts";

export interface Key {
  name: string;
  /** Its place among the usual keys, or -1. */
  number: number;
  isSecret: boolean;
  /** As in `{ name: "Cookie", value: … }`. */
  isValue: boolean;
  isShared: boolean;
  isListed: boolean;
}

export const keys = new Interner(
  (name): Key => ({
    name,
    number: USUAL_KEYS.indexOf(name),
    isSecret: isSecretKey(name),
    isValue: name.toLowerCase() === "value",
    isShared: isSharedKey(name),
    // Some stacks flatten a history into thousands of short attributes, such as `llm.input_messages.7.message.role`.
    isListed: /\.\d+\./.test(name.slice(0, 200)),
  }),
);

/** A span's attribute that is large enough to pack. Positions are offsets into the request. */
export interface LargeAttribute {
  key: Key;
  /** The whole field, from its tag. */
  from: number;
  to: number;
  /** Its `AnyValue`, and the text within that, or -1 when it is not text. Both end where the field does. */
  valueFrom: number;
  textFrom: number;
}

/** Checks that a record can be decoded, and notes what storing it takes. The fields describe the last record. */
export class Inspector {
  /** Offset of the trace id; -1 for a log record that belongs to no span. */
  traceIdAt = -1;
  start = 0;
  isRoot = false;
  /** By a key, or by the first of a pair in a list. */
  mayNameSecret = false;
  mayHoldBlob = false;
  large: LargeAttribute[] | undefined;
  #key: Key | undefined;
  #valueFrom = 0;
  #textFrom = 0;

  constructor(readonly cursor: Cursor) {}

  record(signal: Signal, end: number): void {
    this.traceIdAt = -1;
    this.start = 0;
    this.isRoot = signal === "traces";
    this.mayNameSecret = false;
    this.mayHoldBlob = false;
    this.large = undefined;
    if (signal === "traces") this.#span(end);
    else this.#log(end);
  }

  /** A message whose only nested messages are its attributes. */
  flat(end: number, attributeTag: number): void {
    const { cursor } = this;
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (tag === attributeTag) this.#pair(cursor.end(end), 1);
      else cursor.skip(tag, end);
    }
    if (cursor.at > end) throw new MalformedError("a value runs past its message");
  }

  #span(end: number): void {
    const { cursor } = this;
    let spanIdAt = -1;
    while (cursor.at < end) {
      const from = cursor.at;
      const tag = cursor.varint();
      if (tag === T.SPAN_ATTRIBUTE) {
        const to = cursor.end(end);
        this.#pair(to, 1);
        if (to - from >= LONG_TEXT_BYTES && this.#key) {
          this.large ??= [];
          this.large.push({ key: this.#key, from, to, valueFrom: this.#valueFrom, textFrom: this.#textFrom });
        }
      } else if (tag === T.SPAN_TRACE_ID) this.traceIdAt = this.#id(end, 16);
      else if (tag === T.SPAN_ID) spanIdAt = this.#id(end, 8);
      else if (tag === T.SPAN_PARENT_ID) this.isRoot = this.#id(end, 8) < 0;
      else if (tag === T.SPAN_START && cursor.at + 8 <= end) this.start = cursor.time();
      else if (tag === T.SPAN_EVENT) this.flat(cursor.end(end), T.EVENT_ATTRIBUTE);
      else if (tag === T.SPAN_LINK) this.flat(cursor.end(end), T.LINK_ATTRIBUTE);
      else if (tag === T.SPAN_STATUS) this.flat(cursor.end(end), -1);
      else if (tag === T.PATCH) throw new MalformedError("a span has a reserved field");
      else cursor.skip(tag, end);
    }
    if (this.traceIdAt < 0) throw new MalformedError("a trace id is not 16 bytes, or is all zeros");
    if (spanIdAt < 0) throw new MalformedError("a span id is not 8 bytes, or is all zeros");
  }

  #log(end: number): void {
    const { cursor } = this;
    let spanIdAt = -1;
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (tag === T.LOG_ATTRIBUTE) this.#pair(cursor.end(end), 1);
      else if (tag === T.LOG_BODY) this.#value(cursor.end(end), 1);
      else if (tag === T.LOG_TRACE_ID) this.traceIdAt = this.#id(end, 16);
      else if (tag === T.LOG_SPAN_ID) spanIdAt = this.#id(end, 8);
      else if (tag === T.PATCH) throw new MalformedError("a log record has a reserved field");
      else if ((tag === T.LOG_TIME || tag === T.LOG_OBSERVED_TIME) && cursor.at + 8 <= end) {
        const time = cursor.time();
        this.start ||= time;
      } else cursor.skip(tag, end);
    }
    if (spanIdAt < 0) this.traceIdAt = -1;
  }

  #id(limit: number, size: number): number {
    const { cursor } = this;
    const end = cursor.end(limit);
    const from = cursor.at;
    cursor.at = end;
    for (let at = from; end - from === size && at < end; at++) if (cursor.bytes[at] !== 0) return from;
    return -1;
  }

  #pair(end: number, depth: number): void {
    const { cursor } = this;
    let key: Key | undefined;
    let valueFrom = -1;
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (tag === T.KEY) {
        key = keys.read(cursor, cursor.end(end));
        this.mayNameSecret ||= key.isSecret || (key.isValue && depth > 1);
        valueFrom = -1;
      } else if (tag === T.VALUE) {
        const valueEnd = cursor.end(end);
        valueFrom = valueEnd === end ? cursor.at : -1;
        this.#value(valueEnd, depth);
      } else if (tag === T.KEY_NUMBER) throw new MalformedError("an attribute has a reserved field");
      else cursor.skip(tag, end);
    }
    this.#key = key;
    this.#valueFrom = valueFrom;
  }

  #value(end: number, depth: number, isItem = false): void {
    if (depth > MAX_DEPTH + 1) throw new MalformedError(`a value nests more than ${MAX_DEPTH} deep`);
    const { cursor } = this;
    let textFrom = -1;
    while (cursor.at < end) {
      const tag = cursor.varint();
      textFrom = -1;
      if (tag === T.STRING_VALUE) {
        const textEnd = cursor.end(end);
        textFrom = cursor.at;
        cursor.at = textEnd;
        if (textEnd - textFrom >= SMALLEST_BLOB_BYTES)
          this.mayHoldBlob ||= firstBlob(cursor.bytes, textFrom, textEnd) !== undefined;
      } else if (tag === T.BYTES_VALUE) {
        const from = cursor.at;
        cursor.at = cursor.end(end);
        this.mayHoldBlob ||= cursor.at - from >= SMALLEST_BLOB_BYTES / 2;
      } else if (tag === T.ARRAY_VALUE || tag === T.KVLIST_VALUE) {
        this.mayNameSecret ||= isItem && tag === T.ARRAY_VALUE;
        this.#list(cursor.end(end), tag, depth + 1);
      } else if (tag >= T.SHARED_HASH && tag <= T.ADDED_TEXT) throw new MalformedError("a value has a reserved field");
      else cursor.skip(tag, end);
    }
    this.#textFrom = textFrom;
  }

  #list(end: number, kind: number, depth: number): void {
    const { cursor } = this;
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (tag !== T.LIST_ITEM) cursor.skip(tag, end);
      else if (kind === T.ARRAY_VALUE) this.#value(cursor.end(end), depth, true);
      else this.#pair(cursor.end(end), depth);
    }
  }
}
