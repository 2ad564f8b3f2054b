import { TOOLGLASS } from "@toolglass/core/attributes";
import type { Fact, Labels, Origin, SpanError, SpanFact } from "@toolglass/core/facts";
import type { StackName } from "@toolglass/core/stacks";
import type { Sender, Span } from "../otlp/span.ts";
import { OTHER } from "./blank.ts";
import { errorOf, pauseOf } from "./errors.ts";
import { labelsInMetadata, labelsOf, originOf } from "./labels.ts";
import { langfuseError } from "./langfuse/langfuse.ts";
import { MARK, marksOf } from "./marks.ts";
import { withOwnAttributes } from "./own.ts";
import { type Dialect, dialectOf, stackOfScope } from "./registry.ts";
import { withoutRejection } from "./shapes/provider-reply.ts";
import { asPartial } from "./shapes/tools.ts";

interface SenderFacts {
  origin: Origin;
  labels: Labels | undefined;
  stack: StackName | undefined;
}

const senders = new WeakMap<Sender, SenderFacts>();

function senderFacts(sender: Sender): SenderFacts {
  let facts = senders.get(sender);
  if (!facts) {
    const { resource, scopeName } = sender;
    facts = { origin: originOf(resource), labels: labelsOf(resource, undefined), stack: stackOfScope(scopeName) };
    senders.set(sender, facts);
  }
  return facts;
}

function markAsPartial(fact: Fact): void {
  if (fact.kind === "model") fact.sawMore = fact.lostAttributes = true;
  const holder = fact.kind === "model" ? fact : fact.kind === "other" ? fact.lends : undefined;
  if (holder?.tools) holder.tools = asPartial(holder.tools);
}

function read(span: Span, marks: number, dialect: Dialect | undefined, failure: SpanError | undefined): Fact {
  try {
    const fact = dialect ? dialect.read(span, marks) : OTHER;
    const pause = dialect && (span.failed || span.events.length > 0) ? pauseOf(span, failure) : undefined;
    if (pause && fact.kind === "tool") fact.verdict ??= pause;
    if (pause && fact.kind === "other") return { ...fact, reports: { pauses: true } };
    if (span.droppedAttributes > 0) markAsPartial(fact);
    return marks & MARK.own ? withOwnAttributes(fact, span.attributes) : fact;
  } catch (error) {
    // JSON text may nest deeper than the stack allows. Such a span is kept and shown, and says nothing.
    if (error instanceof RangeError) return OTHER;
    throw error;
  }
}

/** What one span says, free of any vendor's names. */
export function factsOf(span: Span): SpanFact {
  const { attributes } = span;
  const sender = senderFacts(span.sender);
  const marks = marksOf(attributes);
  const dialect = dialectOf(marks, sender.stack);
  const untimed = (marks & MARK.own) !== 0 && attributes.flag(TOOLGLASS.untimed) === true;
  const labels = marks & MARK.openInference ? labelsInMetadata(attributes, sender.labels) : sender.labels;
  const failure = span.failed || marks & MARK.errorType ? errorOf(span) : undefined;
  // Langfuse's level may stand on a span that another dialect reads.
  const marked = marks & MARK.langfuse ? langfuseError(span) : dialect?.error?.(span);
  const error = marked ?? failure;
  const fact = read(span, marks, dialect, failure);
  return {
    traceId: span.traceId,
    id: span.id,
    parentId: span.parentId,
    name: span.name,
    start: dialect?.start?.(span) ?? span.start,
    end: span.end,
    untimed,
    origin: sender.origin,
    labels: marks & MARK.label ? labelsOf(attributes, labels) : labels,
    error: error && fact.kind === "model" ? withoutRejection(fact, error) : error,
    stack: untimed ? "transcript" : dialect || marks & MARK.own ? (sender.stack ?? dialect?.stack ?? "genai") : "",
    fact,
  };
}

const SHARED_KEYS = new Set([
  "gen_ai.tool.definitions",
  TOOLGLASS.schemaJson,
  "ai.prompt.tools",
  "ai.schema",
  "tool.json_schema",
  "gen_ai.request.structured_output_schema",
]);
const INDEXED_TOOL =
  /^(llm\.tools\.\d+\.tool\.json_schema|llm\.request\.functions\.\d+\.(parameters|arguments|input_schema))$/;

/** Whether the key holds only tool definitions or a schema, which storage may keep once across runs. */
export const isSharedKey = (key: string): boolean => SHARED_KEYS.has(key) || INDEXED_TOOL.test(key);
