import { isAnyArrayBuffer } from "node:util/types";
import { type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { CUT_MARK, cut } from "@toolglass/core/marks";

/** What one value may hold. Validation passes over the marks that stand for the rest. */
const MAX_BYTES = 2 ** 20;
const NODE_BYTES = 16;

const omitted = (what: string) => `[truncated: ${what}]`;

/**
 * A value as JSON would give it, copied at once because the app may change it later. Strings are shared, not
 * serialised, which makes this several times cheaper than `JSON.stringify`.
 */
class Snapshot {
  bytes = 0;
  readonly value: Json | undefined;
  readonly #ancestors: object[] = [];

  constructor(value: unknown) {
    try {
      this.value = this.#copy(value);
    } catch {
      this.value = omitted("unreadable");
    }
  }

  #copy(value: unknown): Json | undefined {
    this.bytes += NODE_BYTES;
    switch (typeof value) {
      case "string":
        return this.#text(value);
      case "number":
        return Number.isFinite(value) ? value : null;
      case "boolean":
        return value;
      case "bigint":
        return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
      case "object":
        return value && this.#nested(value);
      default:
        return undefined;
    }
  }

  #text(text: string): string {
    const room = Math.max(MAX_BYTES - this.bytes, 256);
    this.bytes += Math.min(text.length, room);
    // A slice would keep the whole string alive.
    return text.length > room ? Buffer.from(cut(text, room)).toString() : text;
  }

  #nested(value: object): Json | undefined {
    if (this.#ancestors.includes(value)) return "[circular]";
    if (this.#ancestors.length >= MAX_DEPTH) return "[maxdepth]";
    this.#ancestors.push(value);
    const copy = Array.isArray(value) ? this.#items(value) : this.#object(value);
    this.#ancestors.pop();
    return copy;
  }

  #object(value: { toJSON?: unknown; constructor?: unknown }): Json | undefined {
    if (value.constructor !== Object) {
      if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return omitted(`${value.byteLength} bytes`);
      if (value instanceof Error) return { error: this.#text(`${value.name}: ${value.message}`) };
      if (value instanceof Map || value instanceof Set) return this.#items(value);
      if (Symbol.asyncIterator in value) return omitted("stream");
    }
    const json = typeof value.toJSON === "function" ? value.toJSON() : value;
    return json === value ? this.#fields(json) : this.#copy(json);
  }

  #items(items: Iterable<unknown>): Json[] {
    const copy: Json[] = [];
    for (const item of items) {
      if (this.bytes > MAX_BYTES && copy.length > 0) return [...copy, CUT_MARK];
      copy.push(this.#copy(item) ?? null);
    }
    return copy;
  }

  #fields(fields: Record<string, unknown>): JsonObject {
    const copy: JsonObject = {};
    for (const key of Object.keys(fields)) {
      // The slack keeps small fields, such as an error flag, that follow a huge one.
      if (this.bytes > MAX_BYTES + 2 ** 16) return { ...copy, [CUT_MARK]: null };
      this.bytes += key.length;
      const value = this.#copy(fields[key]);
      if (value === undefined) continue;
      if (key === "__proto__") Object.defineProperty(copy, key, { value, enumerable: true });
      else copy[key] = value;
    }
    return copy;
  }
}

export const snapshot = (value: unknown): { value: Json | undefined; bytes: number } => new Snapshot(value);
