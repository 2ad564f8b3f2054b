import type { ToolResult } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { decoded, idOf, objectOf, textOf } from "./values.ts";

const isTextBlock = (block: Json): block is JsonObject & { text: string } =>
  isObject(block) && typeof block.text === "string" && /^(input_|output_)?text$/.test(textOf(block.type) ?? "");

const TYPED_OUTPUTS = new Set(["text", "json", "content", "error-text", "error-json"]);
const ENVELOPE_SIGNS = /"(?:type|isError|is_error|lc)"\s*:/;

/** Takes the envelopes of MCP, the AI SDK, LangChain and content blocks off a result. The tool's own value stays. */
function unwrap(result: ToolResult): ToolResult {
  const { content } = result;
  const value = typeof content === "string" && ENVELOPE_SIGNS.test(content) ? decoded(content) : content;
  if (Array.isArray(value)) {
    if (value.length > 0 && value.every(isTextBlock)) result.content = value.map((block) => block.text).join("\n");
    return result;
  }
  if (!isObject(value)) return result;
  const { type } = value;
  const message = value.lc === undefined ? undefined : objectOf(value.kwargs);
  if (message?.tool_call_id !== undefined || (type === "tool" && value.tool_call_id !== undefined)) {
    return readResult(message ?? value, result);
  }
  if (type === "execution-denied") {
    result.content = value.reason ?? type;
  } else if (typeof type === "string" && TYPED_OUTPUTS.has(type) && value.value !== undefined) {
    if (type.startsWith("error")) result.isError = true;
    result.content = value.value;
    if (type === "content") unwrap(result);
  } else if (isTextBlock(value)) {
    result.content = value.text;
  } else if (Array.isArray(value.content) && value.content.every(isTextBlock) && value.role === undefined) {
    if (value.isError === true || value.is_error === true) result.isError = true;
    if (value.content.length > 0) result.content = value.content.map((block) => block.text).join("\n");
  }
  return result;
}

/** What a tool returned, as a tool span records it. */
export const resultOf = (content: Json | undefined): ToolResult | undefined =>
  content === undefined ? undefined : unwrap({ id: undefined, name: undefined, content, isError: undefined });

const CONTENT_KEYS = ["response", "result", "output", "content"];

/** A result part or a tool message, in any provider's or framework's spelling. */
export function readResult(part: JsonObject, outer?: ToolResult): ToolResult {
  const key = CONTENT_KEYS.find((name) => part[name] !== undefined);
  const failed = part.is_error === true || part.isError === true || part.status === "error" || outer?.isError;
  const result: ToolResult = {
    id: idOf(part.tool_call_id ?? part.call_id ?? part.tool_use_id ?? part.toolCallId ?? part.toolUseId ?? part.id),
    name: textOf(part.toolName ?? part.tool_name ?? part.name),
    content: key === undefined ? undefined : part[key],
    isError: failed || undefined,
  };
  // A message inside a message is data: unwrapping stops, so that no nesting can overflow the stack.
  return outer && isObject(decoded(result.content)) ? result : unwrap(result);
}
