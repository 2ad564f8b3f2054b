import type { JsonObject } from "@toolglass/core/json";
import { objectOf, objectsOf, stringOf } from "@toolglass/core/json-readers";
import { type Answer, type Format, piecesOf, textOf, toolOf } from "./format.ts";
import { errorBody, nowInSeconds, outputOf, roleOf, toolChoiceOf } from "./openai.ts";
import type { ScriptedMessage } from "./script.ts";

function readMessage(message: JsonObject): ScriptedMessage {
  const role = roleOf(message.role);
  const text = textOf(message.content);
  if (role === "tool") return { role, text: "", toolResults: [{ id: stringOf(message.tool_call_id), content: text }] };
  const toolCalls = objectsOf(message.tool_calls).map((call) => {
    const { name, arguments: sent } = objectOf(call.function);
    return { id: stringOf(call.id), name: String(name), arguments: stringOf(sent) ?? "" };
  });
  return { role, text, ...(toolCalls.length > 0 && { toolCalls }) };
}

const finishOf = (answer: Answer) => (answer.cutOff ? "length" : answer.calls.length ? "tool_calls" : "stop");

const headOf = ({ id, model }: Answer, object: string) => ({ id, object, created: nowInSeconds(), model });

const usageOf = ({ usage }: Answer) => ({
  prompt_tokens: usage.input,
  completion_tokens: usage.output,
  total_tokens: usage.input + usage.output,
  prompt_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
  completion_tokens_details: { reasoning_tokens: usage.reasoning },
});

const callOf = (call: Answer["calls"][number], text: string) => ({
  id: call.id,
  type: "function",
  function: { name: call.name, arguments: text },
});

export const chat: Format = {
  name: "chat",
  path: /\/chat\/completions$/,
  idPrefix: "chatcmpl-",
  error: errorBody,

  read: (body) => ({
    model: stringOf(body.model) ?? "",
    stream: body.stream === true,
    messages: objectsOf(body.messages).map(readMessage),
    tools: objectsOf(body.tools).map((tool) => toolOf(objectOf(tool.function), objectOf(tool.function).parameters)),
    toolChoice: toolChoiceOf(body.tool_choice),
    output: outputOf(objectOf(body.response_format)),
  }),

  body(answer) {
    const message = {
      role: "assistant",
      content: answer.text ?? null,
      refusal: answer.refusal ?? null,
      ...(answer.calls.length > 0 && { tool_calls: answer.calls.map((call) => callOf(call, call.arguments)) }),
    };
    return {
      ...headOf(answer, "chat.completion"),
      choices: [{ index: 0, message, logprobs: null, finish_reason: finishOf(answer) }],
      usage: usageOf(answer),
    };
  },

  events(answer, request) {
    const head = headOf(answer, "chat.completion.chunk");
    const chunk = (delta: object, finish: string | null = null) => ({
      data: { ...head, choices: [{ index: 0, delta, logprobs: null, finish_reason: finish }] },
    });
    const wantsUsage = objectOf(request.body.stream_options).include_usage;
    return [
      chunk({ role: "assistant", content: answer.text === undefined ? null : "" }),
      ...piecesOf(answer.text).map((content) => chunk({ content })),
      ...piecesOf(answer.refusal).map((refusal) => chunk({ refusal })),
      ...answer.calls.flatMap((call, index) => [
        chunk({ tool_calls: [{ index, ...callOf(call, "") }] }),
        ...piecesOf(call.arguments).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
      chunk({}, finishOf(answer)),
      ...(wantsUsage ? [{ data: { ...head, choices: [], usage: usageOf(answer) } }] : []),
      { data: "[DONE]" },
    ];
  },
};
