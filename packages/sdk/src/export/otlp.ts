import { SpanStatusCode } from "@opentelemetry/api";
import type { Attributes, OutgoingSpan } from "../types.ts";

function anyValue(value: unknown): object {
  if (typeof value === "string") return { stringValue: value.toWellFormed() };
  if (typeof value === "boolean") return { boolValue: value };
  if (Number.isSafeInteger(value)) return { intValue: value };
  if (Number.isFinite(value)) return { doubleValue: value };
  return Array.isArray(value) ? { arrayValue: { values: value.map(anyValue) } } : {};
}

const keyValues = (attributes: Attributes) =>
  Object.entries(attributes).flatMap(([key, value]) => (value === undefined ? [] : { key, value: anyValue(value) }));

const nanoseconds = (milliseconds: number) => `${Math.round(milliseconds * 1000)}000`;

function spanOf({ traceId, spanId, parentSpanId, name, kind, start, end, attributes, error }: OutgoingSpan): object {
  const exception = error?.stack && {
    "exception.type": error.type,
    "exception.message": error.message,
    "exception.stacktrace": error.stack,
  };
  return {
    traceId,
    spanId,
    parentSpanId,
    name: name.toWellFormed(),
    // OTLP counts from an unspecified kind, which the API lacks.
    kind: kind + 1,
    startTimeUnixNano: nanoseconds(start),
    endTimeUnixNano: nanoseconds(end),
    attributes: keyValues(error ? { ...attributes, "error.type": error.type } : attributes),
    events: exception ? [{ name: "exception", timeUnixNano: nanoseconds(end), attributes: keyValues(exception) }] : [],
    status: error ? { code: SpanStatusCode.ERROR, message: error.message?.toWellFormed() } : {},
  };
}

/** An `ExportTraceServiceRequest` in OTLP's JSON encoding, built span by span so that its size is known. */
export class ExportRequest {
  spans = 0;
  length = 0;
  readonly #groups = new Map<string, { first: OutgoingSpan; spans: string[] }>();

  add(span: OutgoingSpan): void {
    const text = JSON.stringify(spanOf(span));
    const key = span.scope + JSON.stringify(span.resource);
    const group = this.#groups.get(key) ?? { first: span, spans: [] };
    this.#groups.set(key, group);
    group.spans.push(text);
    this.spans++;
    this.length += text.length;
  }

  toString(): string {
    const groups = [...this.#groups.values()].map(({ first, spans }) => {
      const resource = JSON.stringify({ attributes: keyValues(first.resource) });
      const scope = JSON.stringify({ name: first.scope });
      return `{"resource":${resource},"scopeSpans":[{"scope":${scope},"spans":[${spans.join(",")}]}]}`;
    });
    return `{"resourceSpans":[${groups.join(",")}]}`;
  }
}
