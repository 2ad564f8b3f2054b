import { Cursor, type Output } from "../otlp/cursor.ts";
import * as T from "../otlp/tags.ts";
import { keys } from "./inspect.ts";

/** Up to this many bytes, a loop moves them sooner than a call into Node does. */
const MOST_BY_HAND = 64;

/** Moves bytes towards the start, and gives where they now end. */
function moveBack({ bytes, view }: Cursor, to: number, from: number, end: number): number {
  if (end - from > MOST_BY_HAND) bytes.copyWithin(to, from, end);
  else {
    let offset = 0;
    for (; from + offset + 4 <= end; offset += 4) view.setInt32(to + offset, view.getInt32(from + offset, true), true);
    for (; from + offset < end; offset++) bytes[to + offset] = bytes[from + offset] as number;
  }
  return to + end - from;
}

/** Over a larger one, in as many bytes as that took. Protobuf allows a number more bytes than it needs. */
function overwriteLength(bytes: Buffer, from: number, to: number, length: number): void {
  let rest = length;
  for (let at = from; at < to; at++, rest >>>= 7) bytes[at] = (rest & 127) | (at < to - 1 ? 128 : 0);
}

/** Puts numbers in place of the usual keys of the checked spans that `out` holds from `from` on. */
export function shortenKeys(out: Output, from: number): void {
  const cursor = new Cursor(out.bytes, out.view);
  const { bytes } = cursor;
  // What lies before `moved` is final, and ends at `written`.
  let moved = from;
  let written = from;
  for (cursor.at = from; cursor.at < out.length; ) {
    cursor.varint();
    const lengthAt = cursor.at;
    const end = cursor.end(out.length);
    const bodyAt = cursor.at;
    const savedBefore = moved - written;
    while (cursor.at < end) {
      const tag = cursor.varint();
      if (tag !== T.SPAN_ATTRIBUTE) {
        cursor.skip(tag, end);
        continue;
      }
      const pairLengthAt = cursor.at;
      const pairEnd = cursor.end(end);
      const pairAt = cursor.at;
      const number = pairAt < pairEnd && cursor.varint() === T.KEY ? keys.read(cursor, cursor.end(pairEnd)).number : -1;
      if (number >= 0) {
        overwriteLength(bytes, pairLengthAt, pairAt, pairEnd - cursor.at + 2);
        written = moveBack(cursor, written, moved, pairAt);
        bytes[written++] = T.KEY_NUMBER;
        bytes[written++] = number;
        moved = cursor.at;
      }
      cursor.at = pairEnd;
    }
    const saved = moved - written - savedBefore;
    if (saved > 0) overwriteLength(bytes, lengthAt - savedBefore, bodyAt - savedBefore, end - bodyAt - saved);
  }
  out.length = moveBack(cursor, written, moved, out.length);
}
