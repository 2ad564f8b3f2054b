import { hash } from "node:crypto";
import type { Chunk } from "../otlp/chunk.ts";
import { messageType } from "../otlp/messages.ts";
import { USUAL_KEYS } from "../otlp/usual-keys.ts";
import { LONG_TEXT_BYTES } from "../otlp/values.ts";

interface StoredValue {
  stringValue?: string;
  sharedHash?: string;
  keptBytes?: number;
  addedBytes?: string;
  baseSerial?: string;
  textSerial?: string;
  addedText?: string;
}

interface StoredRecord {
  traceId?: string;
  spanId?: string;
  parentSpanId?: string;
  attributes?: { key?: string; keyNumber?: number; value?: StoredValue }[];
  droppedAttributesCount?: number;
  links?: StoredRecord[];
}

function decode<T>(name: string, bytes: Uint8Array): T {
  const type = messageType(name);
  return type.toObject(type.decode(bytes), { longs: String, bytes: String, json: true }) as T;
}

const fromBase64 = (text = "") => Buffer.from(text, "base64");

function writeIdsInHex(record: StoredRecord): void {
  for (const key of ["traceId", "spanId", "parentSpanId"] as const) {
    if (record[key]) record[key] = fromBase64(record[key]).toString("hex");
  }
  record.links?.forEach(writeIdsInHex);
}

type Shared = ReadonlyMap<string, Uint8Array>;
type Attribute = NonNullable<StoredRecord["attributes"]>[number];

const named = ({ keyNumber, ...attribute }: Attribute): Attribute =>
  keyNumber === undefined ? attribute : { key: USUAL_KEYS[keyNumber], ...attribute };

/** Undoes packer.ts and short-keys.ts for the chunks of one trace, in the order in which each collector took them. */
export class Unpacker {
  readonly #numbered = new Map<string, { serial: string; text: string }>();
  readonly #written = new Set<string>();

  /** A restored chunk as the `ResourceSpans` or `ResourceLogs` of OTLP/JSON, with its marks, less what came before. */
  otlpOf({ signal, writer, sender, records }: Chunk, shared: Shared): object | undefined {
    const { resource, scope } = decode<{ resource?: object; scope?: object }>("Sender", sender);
    const from = hash("sha256", sender);
    if (signal === "logs") {
      const { logRecords = [] } = decode<{ logRecords?: StoredRecord[] }>("ScopeLogs", records);
      logRecords.forEach(writeIdsInHex);
      return this.#isNew(from, logRecords) ? { resource, scopeLogs: [{ scope, logRecords }] } : undefined;
    }
    const { spans: all = [] } = decode<{ spans?: StoredRecord[] }>("ScopeSpans", records);
    const latest = new Map<string | undefined, string>();
    for (const span of all) {
      span.attributes &&= span.attributes.map(named);
      const attributes = span.attributes?.filter((one) => this.#unpack(one, `${writer} ${from}`, latest, shared));
      const lost = (span.attributes?.length ?? 0) - (attributes?.length ?? 0);
      if (lost > 0)
        Object.assign(span, { attributes, droppedAttributesCount: lost + (span.droppedAttributesCount ?? 0) });
      writeIdsInHex(span);
    }
    const spans = all.filter((span) => this.#isNew(from, span));
    return spans.length > 0 ? { resource, scopeSpans: [{ scope, spans }] } : undefined;
  }

  #isNew(from: string, value: object): boolean {
    const known = this.#written.size;
    return this.#written.add(hash("sha256", from + JSON.stringify(value), "base64")).size > known;
  }

  /** Returns whether the attribute could be made whole. */
  #unpack(attribute: Attribute, from: string, latest: Map<string | undefined, string>, shared: Shared): boolean {
    const { sharedHash, keptBytes, addedBytes, baseSerial, textSerial, addedText } = attribute.value ?? {};
    if (sharedHash)
      attribute.value = decode("AnyValue", shared.get(fromBase64(sharedHash).toString("hex")) ?? Buffer.alloc(0));
    else if (baseSerial || textSerial) {
      const key = `${from} ${attribute.key}`;
      const base = baseSerial ? this.#numbered.get(key) : undefined;
      if (baseSerial && base?.serial !== baseSerial) return false;
      const text = addedText === undefined ? (base?.text ?? "") : (base?.text.slice(0, -1) ?? "") + addedText;
      if (textSerial) this.#numbered.set(key, { serial: textSerial, text });
      attribute.value = { stringValue: text };
    } else {
      if (keptBytes) {
        const kept = Buffer.from(latest.get(attribute.key) ?? "").subarray(0, keptBytes);
        attribute.value = { stringValue: Buffer.concat([kept, fromBase64(addedBytes)]).toString() };
      }
      const text = attribute.value?.stringValue;
      if (text && Buffer.byteLength(text) >= LONG_TEXT_BYTES) latest.set(attribute.key, text);
    }
    return true;
  }
}
