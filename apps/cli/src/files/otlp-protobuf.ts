import protobuf from "protobufjs/minimal.js";
import { type Fault, MAX_VALUE_BYTES, type Piece, type Signal, Tally, TOO_LARGE } from "./piece.ts";
import type { Chunks } from "./source.ts";

// A request is a list of resources, so requests that were appended to one file read as one long request.
// The OpenTelemetry Collector's file exporter also writes a 4-byte length before each, which is skipped.

const RESOURCE_TAG = 0x0a;
const CHILD_TAG = 0x12;
const SPAN_START_TAG = 0x39;
const FRAME_BYTES = 4;
const HEADER_BYTES = FRAME_BYTES + 6;

/** Both begin with 0x0a when JSON begins with a blank line, but JSON holds no other control characters. */
export const isProtobuf = (head: Buffer): boolean =>
  (head[0] === RESOURCE_TAG && head.includes(CHILD_TAG)) || (head[0] === 0 && head[FRAME_BYTES] === RESOURCE_TAG);

/** Yields each field's tag with the reader at its value, and skips the values that were not read. */
function* fieldsOf(message: Uint8Array): Iterable<[tag: number, reader: protobuf.Reader]> {
  const reader = protobuf.Reader.create(message);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    const before = reader.pos;
    yield [tag, reader];
    if (reader.pos === before) reader.skipType(tag & 7);
  }
}

function* childrenOf(message: Uint8Array): Iterable<Uint8Array> {
  for (const [tag, reader] of fieldsOf(message)) if (tag === CHILD_TAG) yield reader.bytes();
}

/** Traces and logs have the same outer layout. Only a span begins with bytes: its trace id. */
function survey(resource: Uint8Array): { signal: Signal; tally: Tally } {
  const tally = new Tally();
  let signal: Signal = "logs";
  for (const scope of childrenOf(resource)) {
    for (const record of childrenOf(scope)) {
      let start: number | undefined;
      for (const [tag, reader] of fieldsOf(record)) {
        if (tag === RESOURCE_TAG || tag === CHILD_TAG) signal = "traces";
        if (tag === SPAN_START_TAG) start = (reader.fixed32() + reader.fixed32() * 2 ** 32) / 1e6;
      }
      tally.count(start);
    }
  }
  return { signal, tally };
}

/** Where the next resource's tag, content and end lie. */
function boundsOf(buffer: Buffer) {
  const tag = buffer[0] === RESOURCE_TAG ? 0 : FRAME_BYTES;
  if (buffer[tag] !== RESOURCE_TAG) throw new Error("not OTLP protobuf from here on");
  const reader = protobuf.Reader.create(buffer).skip(tag + 1);
  const length = reader.uint32();
  if (length > MAX_VALUE_BYTES) throw new Error(TOO_LARGE);
  return { tag, content: reader.pos, end: reader.pos + length };
}

export async function* readProtobuf(name: string, chunks: Chunks): AsyncIterable<Piece | Fault> {
  let held: Buffer[] = [];
  let [size, needed, offset] = [0, HEADER_BYTES, 0];
  const place = () => `${name}, byte ${offset}`;

  for await (const chunk of chunks) {
    held.push(chunk);
    size += chunk.length;
    if (size < needed) continue;
    let buffer = Buffer.concat(held);
    for (needed = HEADER_BYTES; buffer.length >= HEADER_BYTES; ) {
      const { tag, content, end } = boundsOf(buffer);
      if (end > buffer.length) {
        needed = end;
        break;
      }
      try {
        const surveyed = survey(buffer.subarray(content, end));
        yield { place: place(), format: "protobuf", bytes: buffer.subarray(tag, end), ...surveyed };
      } catch {
        yield { place: place(), fault: "not OTLP protobuf" };
      }
      offset += end;
      buffer = buffer.subarray(end);
    }
    [held, size] = [[buffer], buffer.length];
  }
  if (size > 0) yield { place: place(), fault: "the file ends inside this request" };
}
