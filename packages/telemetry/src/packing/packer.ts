import { ID_BYTES } from "../otlp/chunk.ts";
import { type Output, varintSize } from "../otlp/cursor.ts";
import * as T from "../otlp/tags.ts";
import { LONG_TEXT_BYTES } from "../otlp/values.ts";
import type { LargeAttribute } from "./inspect.ts";
import type { Continuation, TraceTexts } from "./known-texts.ts";
import type { Stretch } from "./request.ts";
import type { SharedBytes, SharedValues } from "./shared-values.ts";

// Most of a span with content is what the span before it said. In storage, a span's large attribute may hold:
//   shared_hash   in place of tool definitions or a schema, which are stored once for all runs;
//   base_serial   the serial number of the trace's last long text under the same key, from the same sender and collector.
//                 Alone, it repeats that text. With added_text, that takes the place of the text's closing bracket;
//   text_serial   beside added_text, for a later span to name.

interface Replacement {
  attribute: LargeAttribute;
  value: SharedBytes | Continuation;
  valueSize: number;
  pairSize: number;
}

const sizedField = (tag: number, size: number) => varintSize(tag) + varintSize(size) + size;
const numberField = (tag: number, value: number) => (value > 0 ? varintSize(tag) + varintSize(value) : 0);

function sizeOf(value: Replacement["value"], to: number): number {
  if ("hash" in value) return sizedField(T.SHARED_HASH, ID_BYTES);
  const { serial, baseSerial, addedFrom } = value;
  const added = addedFrom < to ? sizedField(T.ADDED_TEXT, to - addedFrom) : 0;
  return numberField(T.BASE_TEXT_SERIAL, baseSerial) + numberField(T.TEXT_SERIAL, serial) + added;
}

function writeValue(out: Output, request: Buffer, { attribute: { to }, value }: Replacement): void {
  if ("hash" in value) {
    const at = out.varint(T.SHARED_HASH).varint(ID_BYTES).claim(ID_BYTES);
    out.bytes.write(value.hash, at, "hex");
    return;
  }
  if (value.baseSerial > 0) out.varint(T.BASE_TEXT_SERIAL).varint(value.baseSerial);
  if (value.serial > 0) out.varint(T.TEXT_SERIAL).varint(value.serial);
  if (value.addedFrom < to) out.varint(T.ADDED_TEXT).sized(request, value.addedFrom, to);
}

/** What a span is packed against, and where the shared values that it names are noted. */
export interface Packing {
  sharedValues: SharedValues;
  texts: TraceTexts;
  used: Set<SharedBytes>;
}

function replacementOf(
  request: Buffer,
  { sender }: Stretch,
  attribute: LargeAttribute,
  { sharedValues, texts, used }: Packing,
): Replacement | undefined {
  const { key, valueFrom, textFrom, to } = attribute;
  // A secret is masked whole, and fields in an unusual order are left as they are.
  if (key.isSecret || valueFrom < 0) return undefined;
  let value: Replacement["value"] | undefined;
  if (key.isShared) {
    value = sharedValues.find(request, valueFrom, to);
    used.add(value);
  } else if (textFrom >= 0 && to - textFrom >= LONG_TEXT_BYTES && !key.isListed)
    value = texts.take(key.name, sender, request, textFrom, to);
  if (!value) return undefined;
  const valueSize = sizeOf(value, to);
  const pairSize = sizedField(T.KEY, Buffer.byteLength(key.name)) + sizedField(T.VALUE, valueSize);
  return { attribute, value, valueSize, pairSize };
}

/** Writes one span, packed. Returns how many bytes of its texts it left to earlier spans. */
export function writePacked(out: Output, request: Buffer, span: Stretch, packing: Packing): number {
  const replacements: Replacement[] = [];
  let size = span.to - span.bodyFrom;
  let kept = 0;
  for (const attribute of span.large ?? []) {
    const replacement = replacementOf(request, span, attribute, packing);
    if (!replacement) continue;
    replacements.push(replacement);
    if ("addedFrom" in replacement.value) kept += replacement.value.addedFrom - attribute.textFrom;
    size += sizedField(T.SPAN_ATTRIBUTE, replacement.pairSize) - (attribute.to - attribute.from);
  }
  out.varint(T.GROUP_MEMBER).varint(size);
  let copiedTo = span.bodyFrom;
  for (const replacement of replacements) {
    const { attribute, valueSize, pairSize } = replacement;
    out.copy(request, copiedTo, attribute.from).varint(T.SPAN_ATTRIBUTE).varint(pairSize);
    out.varint(T.KEY).text(attribute.key.name).varint(T.VALUE).varint(valueSize);
    writeValue(out, request, replacement);
    copiedTo = attribute.to;
  }
  out.copy(request, copiedTo, span.to);
  return kept;
}
