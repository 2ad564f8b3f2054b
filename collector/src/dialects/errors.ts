import type { SpanError } from "@toolglass/core/facts";
import type { Span } from "../otlp/span.ts";

/** An exception event alone is no failure: it may have been handled. */
export function errorOf(span: Span, hasErrorType: boolean): SpanError | undefined {
  const { attributes } = span;
  const declared = hasErrorType ? attributes.text("error.type") : undefined;
  if (!span.failed && declared === undefined) return undefined;
  const exception = span.events.findLast((event) => event.name.endsWith("exception"))?.attributes ?? attributes;
  const thrown = exception.text("exception.type");
  const isVague = declared === undefined || declared === "_OTHER" || declared === "Error";
  const details = exception.text("exception.message") ?? attributes.text("error.message") ?? "";
  return {
    type: (isVague ? (thrown ?? declared) : declared) ?? attributes.text("http.response.status_code") ?? "",
    message: details.includes(span.statusMessage) ? details : span.statusMessage,
  };
}
