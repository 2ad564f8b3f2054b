import type { Attributes, Span as HostSpan } from "@opentelemetry/api";
import type { Span } from "../spans/span.ts";

// What we know of the app's own OpenTelemetry set-up, if it has one.

/** Our copies of the app's spans, where our span processor is plugged in. */
export const forwarded = new WeakMap<object, Span>();

/** The resource of the provider that we are plugged into. */
export const plugged: { resource?: () => Attributes | undefined } = {};

const GEN_AI = /^(?:gen_ai|ai|llm|openinference|traceloop)\./;

/** Whether other instrumentation made this span for a model or tool call. */
export const isGenAiSpan = (span: HostSpan): boolean =>
  Object.keys((span as { attributes?: Attributes }).attributes ?? {}).some((key) => GEN_AI.test(key));
