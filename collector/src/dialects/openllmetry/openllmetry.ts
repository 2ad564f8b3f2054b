import type { Fact } from "@toolglass/core/facts";
import { canonicalJson } from "@toolglass/core/json";
import type { Span } from "../../otlp/span.ts";
import { genAiTool, readGenAi } from "../genai/genai.ts";
import { argumentsIn, setOutput } from "../shapes/executions.ts";
import { readResult } from "../shapes/results.ts";
import { withCacheAdded } from "../shapes/usage.ts";
import { objectOf } from "../shapes/values.ts";

/** Traceloop's entities: decorated functions, LangChain's tools and MCP calls. Its model spans are GenAI's. */
export function readTraceloopEntity(span: Span, marks: number): Fact {
  const { attributes } = span;
  if (attributes.text("traceloop.span.kind") !== "tool") return readGenAi(span, marks);
  const tool = genAiTool(span, attributes.text("traceloop.entity.name") ?? span.name.replace(/\.tool$/, ""));
  const input = objectOf(attributes.json("traceloop.entity.input"));
  const output = attributes.value("traceloop.entity.output");
  const isMcp = input?.tool_name !== undefined || span.sender.scopeName.includes("mcp");
  const envelope = isMcp ? objectOf(output) : undefined;
  tool.arguments ??= isMcp ? objectOf(input?.arguments) : argumentsIn(input);
  if (envelope?.result === undefined) setOutput(tool, output);
  else tool.result ??= readResult(envelope);
  return tool;
}

/** Up to this version, its input count leaves out the cache. */
const LAST_WITHOUT_CACHE = "0.27.999";

/** Mends two habits of `@traceloop/instrumentation-anthropic`. */
export function readTraceloopAnthropic(span: Span, marks: number): Fact {
  const model = readGenAi(span, marks);
  if (model.kind !== "model") return model;
  const isOld = span.sender.scopeVersion.localeCompare(LAST_WITHOUT_CACHE, "en", { numeric: true }) <= 0;
  if (isOld) model.usage = withCacheAdded(model.usage);
  // A stream has no finish reason, and `{}` in place of every call's arguments.
  if (model.finish === undefined && model.reply?.proposals) {
    const proposals = model.reply.proposals.map((call) =>
      canonicalJson(call.arguments) === "{}" ? { id: call.id, name: call.name } : call,
    );
    model.reply = { ...model.reply, proposals };
  }
  return model;
}
