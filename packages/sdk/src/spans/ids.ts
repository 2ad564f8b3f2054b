import { randomBytes } from "node:crypto";

/** A span's place in a trace. */
export interface SpanIds {
  traceId: string;
  spanId: string;
}

// Asking the system for each id would cost more than the rest of a span.
let pool = "";
let used = 0;

function randomHex(length: number): string {
  if (used + length > pool.length) {
    pool = randomBytes(1024).toString("hex");
    used = 0;
  }
  used += length;
  return pool.slice(used - length, used);
}

export const newIds = (parent?: SpanIds): SpanIds => ({
  traceId: parent?.traceId ?? randomHex(32),
  spanId: randomHex(16),
});
