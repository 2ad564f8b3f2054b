import type { ToolResult } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject, parseJson } from "@toolglass/core/json";
import { decoded, idOf, objectOf, textOf } from "./values.ts";

const TEXT_TYPES = new Set<Json | undefined>(["text", "input_text", "output_text"]);

const isTextBlock = (block: Json): block is JsonObject & { text: string } =>
  isObject(block) && typeof block.text === "string" && (TEXT_TYPES.has(block.type) || Object.keys(block).length === 1);

const joinedText = (blocks: Json[]) =>
  blocks.length > 0 && blocks.every(isTextBlock) ? blocks.map((block) => block.text).join("\n") : undefined;

const MCP_KEYS = new Set(["content", "isError", "is_error", "structuredContent", "_meta", "meta"]);
const TYPED_OUTPUTS = new Set(["text", "json", "content", "error-text", "error-json"]);
/** How an envelope starts as JSON text. Other text is left unparsed, since most results are never looked into. */
const ENVELOPE_START = /^\[?\s*\{\s*"(?:type|text|content|isError|is_error|lc|_?meta|structuredContent)"/;

/** Takes the envelopes of MCP, the AI SDK, LangChain and content blocks off a result. The tool's own value stays. */
function unwrap(result: ToolResult): ToolResult {
  // Frameworks that serialise every result put a text in quotes.
  if (typeof result.content === "string" && result.content[0] === '"') {
    result.content = parseJson(result.content) ?? result.content;
  }
  const { content } = result;
  const value = typeof content === "string" && ENVELOPE_START.test(content) ? decoded(content) : content;
  if (Array.isArray(value)) {
    result.content = joinedText(value) ?? content;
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
  } else if (type === "text" && isTextBlock(value) && Object.keys(value).length === 2) {
    result.content = value.text;
  } else if (Array.isArray(value.content) && Object.keys(value).every((key) => MCP_KEYS.has(key))) {
    if (value.isError === true || value.is_error === true) result.isError = true;
    result.content = joinedText(value.content) ?? result.content;
  }
  return result;
}

/** What a tool returned, as a tool span records it. */
export const resultOf = (content: Json | undefined): ToolResult | undefined =>
  content === undefined ? undefined : unwrap({ id: undefined, name: undefined, content, isError: undefined });

/** A result part or a tool message, in any provider's or framework's spelling. */
export function readResult(part: JsonObject, outer?: ToolResult): ToolResult {
  const failed = part.is_error === true || part.isError === true || part.status === "error" || outer?.isError;
  const result: ToolResult = {
    id: idOf(part.tool_call_id ?? part.call_id ?? part.tool_use_id ?? part.toolCallId ?? part.toolUseId ?? part.id),
    name: textOf(part.toolName ?? part.tool_name ?? part.name),
    content: part.response ?? part.result ?? part.output ?? part.content,
    isError: failed || undefined,
  };
  // A message inside a message is data: unwrapping stops, so that no nesting can overflow the stack.
  return outer && isObject(decoded(result.content)) ? result : unwrap(result);
}
