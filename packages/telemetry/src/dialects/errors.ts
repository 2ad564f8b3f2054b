import type { SpanError, Verdict } from "@toolglass/core/facts";
import { interruptionOf } from "@toolglass/core/interruptions";
import type { Span } from "../otlp/span.ts";

const VAGUE = new Set<string | undefined>(["Error", "Exception", "_OTHER"]);
/** OpenTelemetry's JavaScript SDK records an error's code, where it has one, in place of its name. */
const ABORT_CODES = new Set<string | undefined>(["20", "ABORT_ERR", "ERR_CANCELED"]);
/** LangChain's tracers give the class only in the message, as a `repr` or a stack's first line. */
const CLASS_IN_TEXT = /^\$?([A-Z]\w{0,60}(?:Error|Exception|Interrupt))[(:]/m;

/** They append the traceback to that `repr`, with nothing between. */
const TRACEBACK = ")Traceback (most recent call last):";

export const exceptionOf = ({ events }: Span) => events.findLast(({ name }) => name.endsWith("exception"))?.attributes;

/** Some instrumentations record a pause for a person as an exception, and rightly leave the span's status alone. */
export function pauseOf(span: Span, failure: SpanError | undefined): Verdict | undefined {
  if (!span.failed && !exceptionOf(span)) return undefined;
  const error = failure ?? failureOf(span);
  return interruptionOf(error) === "paused" ? { outcome: "paused", reason: error.type } : undefined;
}

/** An exception event alone is no failure: it may have been handled. */
export const errorOf = (span: Span): SpanError | undefined =>
  span.failed || span.attributes.text("error.type") !== undefined ? failureOf(span) : undefined;

/** What a span that is known to have failed says of it. */
export function failureOf(span: Span): SpanError {
  const { attributes } = span;
  const declared = attributes.text("error.type");
  const exception = exceptionOf(span) ?? attributes;
  const code = exception.text("exception.type");
  const thrown = ABORT_CODES.has(code) ? "AbortError" : code;
  const details = exception.text("exception.message") ?? attributes.text("error.message") ?? "";
  const message = details.includes(span.statusMessage) ? details : span.statusMessage;
  const named = CLASS_IN_TEXT.exec(message.slice(0, 2000))?.[1];
  const types = [declared, thrown, named, attributes.text("http.response.status_code")].filter((type) => type);
  const traceback = message.indexOf(TRACEBACK);
  return {
    type: types.find((type) => !VAGUE.has(type)) ?? types[0] ?? "",
    message: traceback < 0 ? message : message.slice(0, traceback + 1),
  };
}
