import { context, isSpanContextValid, SpanStatusCode, trace } from "@opentelemetry/api";
import { harmless } from "../harmless.ts";
import { now, SCOPE, type Span } from "../spans/span.ts";

/**
 * Where the app has a tracer provider, a run also starts a span there, with no attributes, and takes its ids. The app's
 * own spans then share the run's trace, in Toolglass and in any other back end, whatever its sampler decides.
 */
export function startTwin(name: string) {
  const outer = trace.getActiveSpan()?.spanContext();
  const span = trace.getTracer(SCOPE).startSpan(name);
  const ids = span.spanContext();
  if (!isSpanContextValid(ids) || ids.spanId === outer?.spanId) return undefined;
  return {
    span,
    ids,
    activate: <Result>(work: () => Result) => context.with(trace.setSpan(context.active(), span), work),
    end(run: Span) {
      harmless(() => {
        if (run.failure) span.setStatus({ code: SpanStatusCode.ERROR });
        // Should both reach Toolglass, it keeps the one that ends later.
        span.end(now() - 0.01);
      });
    },
  };
}
