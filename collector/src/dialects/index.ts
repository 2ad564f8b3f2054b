import { TOOLGLASS } from "@toolglass/core/attributes";
import type { SpanFact } from "@toolglass/core/facts";
import type { Span } from "../otlp/span.ts";
import { errorOf } from "./errors.ts";
import { readGenAi } from "./genai/genai.ts";
import { labelsOf, originOf } from "./labels.ts";
import { withOwnAttributes } from "./own.ts";

/** What one span says, free of any vendor's names. */
export function factsOf(span: Span): SpanFact {
  const { attributes, sender } = span;
  return {
    traceId: span.traceId,
    id: span.id,
    parentId: span.parentId,
    name: span.name,
    start: span.start,
    end: span.end,
    untimed: attributes.flag(TOOLGLASS.untimed) === true,
    origin: originOf(sender.resource),
    labels: labelsOf(attributes, labelsOf(sender.resource, undefined)),
    error: errorOf(span, true),
    stack: attributes.has("gen_ai.operation.name") ? "genai" : "",
    fact: withOwnAttributes(readGenAi(span), attributes),
  };
}

const SHARED_KEYS = new Set([
  "gen_ai.tool.definitions",
  TOOLGLASS.schemaJson,
  "ai.prompt.tools",
  "ai.schema",
  "tool.parameters",
  "tool.json_schema",
  "gen_ai.request.structured_output_schema",
]);
const INDEXED_TOOL =
  /^(llm\.tools\.\d+\.tool\.json_schema|llm\.request\.functions\.\d+\.(parameters|arguments|input_schema))$/;

/** Whether the key holds only tool definitions or a schema, which storage may keep once across runs. */
export const isSharedKey = (key: string): boolean => SHARED_KEYS.has(key) || INDEXED_TOOL.test(key);
