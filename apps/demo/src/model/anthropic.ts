import type { JsonObject } from "@toolglass/core/json";
import { objectOf, objectsOf, schemaOf, stringOf } from "@toolglass/core/json-readers";
import {
  type Answer,
  argumentsOf,
  type Format,
  piecesOf,
  systemMessage,
  textOf,
  toolOf,
  turnOf,
  typed,
} from "./format.ts";
import type { Prompt } from "./script.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function readMessage({ role, content }: JsonObject) {
  const blocks = (type: string) => objectsOf(content).filter((block) => block.type === type);
  return turnOf({
    role: role === "assistant" ? role : "user",
    text: textOf(content),
    toolCalls: blocks("tool_use").map(({ id, name, input }) => ({
      id: stringOf(id),
      name: String(name),
      arguments: JSON.stringify(input),
    })),
    toolResults: blocks("tool_result").map((block) => ({
      id: stringOf(block.tool_use_id),
      content: textOf(block.content),
      isError: block.is_error === true,
    })),
  });
}

function toolChoiceOf({ type, name }: JsonObject): Prompt["toolChoice"] {
  if (type === "tool") return { name: String(name) };
  return type === "any" ? "required" : type === "none" ? type : "auto";
}

function bodyOf(answer: Answer) {
  const { usage, refusal, calls } = answer;
  const text = answer.text ?? refusal;
  const ending = answer.cutOff ? "max_tokens" : calls.length ? "tool_use" : "end_turn";
  return {
    id: answer.id,
    type: "message",
    role: "assistant",
    model: answer.model,
    content: [
      ...(text === undefined ? [] : [{ type: "text", text }]),
      ...calls.map((call) => ({ type: "tool_use", id: call.id, name: call.name, input: argumentsOf(call.arguments) })),
    ],
    stop_reason: refusal === undefined ? ending : "refusal",
    stop_sequence: null,
    usage: {
      input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: usage.output,
      output_tokens_details: { thinking_tokens: usage.reasoning },
    },
  };
}

export const anthropic: Format = {
  name: "anthropic",
  path: /\/messages$/,
  idPrefix: "msg_",
  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
  body: bodyOf,

  read(body) {
    const format = schemaOf(objectOf(body.output_config).format ?? body.output_format);
    return {
      model: stringOf(body.model) ?? "",
      stream: body.stream === true,
      messages: [...systemMessage(body.system), ...objectsOf(body.messages).flatMap(readMessage)],
      tools: objectsOf(body.tools).map((tool) => toolOf(tool, tool.input_schema)),
      toolChoice: toolChoiceOf(objectOf(body.tool_choice)),
      output: format && { schema: schemaOf(format.schema), strict: true },
    };
  },

  events(answer) {
    const { content, stop_reason, usage, ...message } = bodyOf(answer);
    const firstCall = content.length - answer.calls.length;
    const blocks = content.flatMap((block, index) => {
      const deltas =
        "text" in block
          ? piecesOf(block.text).map((text) => ({ type: "text_delta", text }))
          : piecesOf(answer.calls[index - firstCall]?.arguments).map((partial_json) => ({
              type: "input_json_delta",
              partial_json,
            }));
      const content_block = { ...block, ...("text" in block ? { text: "" } : { input: {} }) };
      return [
        typed("content_block_start", { index, content_block }),
        ...deltas.map((delta) => typed("content_block_delta", { index, delta })),
        typed("content_block_stop", { index }),
      ];
    });
    const usageSoFar = { ...usage, output_tokens: 1, output_tokens_details: null };
    return [
      typed("message_start", { message: { ...message, content: [], stop_reason: null, usage: usageSoFar } }),
      typed("ping"),
      ...blocks,
      typed("message_delta", { delta: { stop_reason, stop_sequence: null }, usage }),
      typed("message_stop"),
    ];
  },
};
