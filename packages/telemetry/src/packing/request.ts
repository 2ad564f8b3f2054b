import { randomInt } from "node:crypto";
import { sum } from "@toolglass/core/sum";
import { LRUCache } from "lru-cache";
import { ID_BYTES } from "../otlp/chunk.ts";
import { Cursor, Output } from "../otlp/cursor.ts";
import { readSender } from "../otlp/decode.ts";
import { protobufOf } from "../otlp/from-json.ts";
import { MalformedError, messageType, type Signal, TooLargeError } from "../otlp/messages.ts";
import * as T from "../otlp/tags.ts";
import { Inspector, type LargeAttribute } from "./inspect.ts";
import { masked } from "./mask.ts";

export interface OtlpRequest {
  signal: Signal;
  format: "protobuf" | "json";
  body: Uint8Array;
}

/** A resource and a scope. */
export interface SenderBytes {
  /** A `Sender` message, masked. */
  bytes: Buffer;
  service: string;
  /** Tells most senders apart. */
  hash: number;
}

/** One record, or neighbours of one trace that have nothing to pack. Positions are offsets into the request. */
export interface Stretch {
  sender: SenderBytes;
  traceIdAt: number;
  /** From the first tag. `bodyFrom` is past a record's tag and length. */
  from: number;
  bodyFrom: number;
  to: number;
  count: number;
  /** The earliest start among its records, and the size of the largest. */
  start: number;
  longest: number;
  hasRoot: boolean;
  large: LargeAttribute[] | undefined;
  mayNameSecret: boolean;
  mayHoldBlob: boolean;
}

/** A request whose records can all be decoded. It lies in the body's own memory. */
export interface CheckedRequest {
  signal: Signal;
  cursor: Cursor;
  stretches: Stretch[];
  /** How many records were refused, and why the first was. */
  refused: number;
  reason: string;
  /** Log records that belong to no span, and so to no run. They are not kept. */
  unrelated: number;
}

const SENDER = messageType("Sender");

/** Each chunk repeats its sender, so a huge one before many traces would multiply the request. */
const MAX_SENDER_BYTES = 64 * 1024;
const MAX_REPEATED_SENDER_BYTES = 64 * 2 ** 20;

/** A trace takes some hundred times the memory of its smallest span while it is stored. */
const MAX_TRACES = 100_000;

/** By the bytes that were sent, read as Latin-1. */
const senders = new LRUCache<string, SenderBytes>({
  maxSize: 2 ** 21,
  sizeCalculation: (_, sent) => 2 * sent.length + 200,
  memoMethod(sent) {
    const bytes = masked(SENDER, Buffer.from(sent, "latin1"));
    return { bytes, service: readSender(bytes).resource.text("service.name") ?? "", hash: randomInt(2 ** 31) };
  },
});

function isSameId(view: DataView, a: number, b: number): boolean {
  for (let offset = 0; offset < ID_BYTES; offset += 4)
    if (view.getInt32(a + offset) !== view.getInt32(b + offset)) return false;
  return true;
}

function eachField(
  cursor: Cursor,
  from: number,
  to: number,
  wanted: number,
  visit: (from: number, to: number, tagAt: number) => void,
): void {
  for (cursor.at = from; cursor.at < to; ) {
    const tagAt = cursor.at;
    const tag = cursor.varint();
    if (tag !== wanted) {
      cursor.skip(tag, to);
      continue;
    }
    const end = cursor.end(to);
    visit(cursor.at, end, tagAt);
    cursor.at = end;
  }
}

const head = new Output();

/** A group's resource or scope, as a field of `Sender` in Latin-1. It may stand after the group's members. */
function headOf(inspector: Inspector, from: number, to: number, senderTag: number, attributeTag: number): string {
  head.length = 0;
  eachField(inspector.cursor, from, to, T.GROUP_HEAD, (headFrom, headTo) => {
    if (head.length + headTo - headFrom > MAX_SENDER_BYTES)
      throw new MalformedError("a resource or a scope is over 64 KiB");
    inspector.flat(headTo, attributeTag);
    head.varint(senderTag).sized(inspector.cursor.bytes, headFrom, headTo);
  });
  return head.bytes.toString("latin1", 0, head.length);
}

function addRecords(request: CheckedRequest, inspector: Inspector, sender: SenderBytes, from: number, to: number) {
  const { signal, cursor, stretches } = request;
  let open: Stretch | undefined;
  eachField(cursor, from, to, T.GROUP_MEMBER, (bodyFrom, end, tagAt) => {
    try {
      inspector.record(signal, end);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      request.refused++;
      request.reason ||= error.message;
      return;
    }
    const { traceIdAt, start, isRoot, large, mayNameSecret, mayHoldBlob } = inspector;
    const isPlain = !large && !mayNameSecret && !mayHoldBlob;
    const longest = end - tagAt;
    if (traceIdAt < 0) request.unrelated++;
    else if (isPlain && open?.to === tagAt && isSameId(cursor.view, traceIdAt, open.traceIdAt)) {
      open.to = end;
      open.count++;
      open.hasRoot ||= isRoot;
      open.start = Math.min(open.start, start);
      open.longest = Math.max(open.longest, longest);
    } else {
      const stretch = {
        sender,
        traceIdAt,
        from: tagAt,
        bodyFrom,
        to: end,
        count: 1,
        start,
        longest,
        hasRoot: isRoot,
        large,
        mayNameSecret,
        mayHoldBlob,
      };
      stretches.push(stretch);
      open = isPlain ? stretch : undefined;
    }
  });
}

const unchecked = (signal: Signal, bytes: Buffer, refusals: readonly string[] = []): CheckedRequest => ({
  signal,
  cursor: new Cursor(bytes),
  stretches: [],
  refused: refusals.length,
  reason: refusals[0] ?? "",
  unrelated: 0,
});

/** Records that were rewritten, checked again. */
export function checkRecords(signal: Signal, sender: SenderBytes, records: Buffer): CheckedRequest {
  const request = unchecked(signal, records);
  addRecords(request, new Inspector(request.cursor), sender, 0, records.length);
  return request;
}

/** Refuses a request whose chunks would be too many, or too large, to hold. */
function checkSize({ cursor, stretches }: CheckedRequest): void {
  const mostSenderBytes = sum(stretches, ({ sender }) => sender.bytes.length);
  if (stretches.length <= MAX_TRACES && mostSenderBytes <= MAX_REPEATED_SENDER_BYTES) return;
  const traces = new Map<SenderBytes, Set<string>>();
  let [chunks, senderBytes] = [0, 0];
  for (const { sender, traceIdAt } of stretches) {
    const ids = traces.get(sender) ?? new Set();
    const known = ids.size;
    traces.set(sender, ids.add(cursor.bytes.toString("latin1", traceIdAt, traceIdAt + ID_BYTES)));
    if (ids.size === known) continue;
    senderBytes += sender.bytes.length;
    if (++chunks > MAX_TRACES) throw new TooLargeError("The request holds over 100,000 traces: send smaller batches");
    if (senderBytes > MAX_REPEATED_SENDER_BYTES)
      throw new TooLargeError("The request's resource, repeated for each of its traces, is over 64 MiB");
  }
}

/** Finds a request's records, and refuses those that cannot be decoded. */
export function checkRequest({ signal, format, body }: OtlpRequest): CheckedRequest {
  const { bytes, refusals } =
    format === "json"
      ? protobufOf(signal, body)
      : { bytes: Buffer.from(body.buffer, body.byteOffset, body.length), refusals: [] };
  const request = unchecked(signal, bytes, refusals);
  const { cursor } = request;
  const inspector = new Inspector(cursor);
  eachField(cursor, 0, bytes.length, T.GROUP, (from, to) => {
    const resource = headOf(inspector, from, to, T.SENDER_RESOURCE, T.RESOURCE_ATTRIBUTE);
    eachField(cursor, from, to, T.GROUP_MEMBER, (scopeFrom, scopeTo) => {
      const sent = resource + headOf(inspector, scopeFrom, scopeTo, T.SENDER_SCOPE, T.SCOPE_ATTRIBUTE);
      if (sent.length > MAX_SENDER_BYTES) throw new MalformedError("a resource and its scope are over 64 KiB");
      addRecords(request, inspector, senders.memo(sent), scopeFrom, scopeTo);
    });
  });
  checkSize(request);
  return request;
}
