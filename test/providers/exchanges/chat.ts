import { type Exchange, find, one, QUERY, type Step, user, whole } from "./exchange.ts";

const chat = (request: object, message: object, finish_reason = "stop", more: any = {}): Step => ({
  path: "/v1/chat/completions",
  request: { model: more.model ?? "gpt-5", messages: user, ...request },
  reply: {
    id: "chatcmpl-1",
    model: "gpt-5",
    choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason }],
    usage: { prompt_tokens: 10, completion_tokens: 5 },
    ...more,
  },
});

const refused = (request: object, error: object): Step => ({ ...chat(request, {}), status: 400, reply: { error } });
const ANSWER = {
  response_format: { type: "json_schema", json_schema: { name: "answer", strict: true, schema: QUERY } },
};

export const CHAT: Record<string, Exchange> = {
  "an output tool beside a real one": one(
    chat(
      { tools: [find, { type: "function", function: { name: "final_result", parameters: QUERY } }] },
      {
        tool_calls: [{ id: "c1", type: "function", function: { name: "final_result", arguments: '{"q":7}' } }],
      },
      "tool_calls",
    ),
    { calls: [], kinds: ["schema_failure"] },
  ),
  "a rejected call of an invented name": whole(
    refused(
      { tools: [find] },
      {
        code: "tool_use_failed",
        message: "tool call validation failed",
        failed_generation: '{"name":"lookup","arguments":{}}',
      },
    ),
    { calls: ["lookup unknown_tool"], kinds: ["unknown_tool"] },
  ),
  "a rejected call in Llama's tags": whole(
    refused(
      { tools: [find] },
      {
        code: "tool_use_failed",
        message: "Failed to call a function.",
        failed_generation: '<function=find{"q": "a"}</function>',
      },
    ),
    { calls: ["find invalid_arguments"], status: "failed" },
  ),
  "a rejected call that is only named": whole(
    refused(
      { tools: [find] },
      {
        code: "tool_use_failed",
        message: "tool call validation failed: parameters for tool find did not match schema",
      },
    ),
    { calls: ["find invalid_arguments"], fields: [] },
  ),
  "a rejected answer": whole(
    refused(ANSWER, {
      code: "json_validate_failed",
      message: "Failed to generate JSON.",
      failed_generation: '{"q":7}',
    }),
    { kinds: ["schema_failure"] },
  ),
  "a filtered prompt": whole(refused({}, { code: "content_filter", message: "The response was filtered" }), {
    kinds: ["refusal"],
  }),
  "any other 400": whole(refused({}, { code: "context_length_exceeded", message: "Too long" }), {
    kinds: ["provider_error"],
  }),
  "Mistral's word for a cut-off": whole(chat({}, { content: "Your" }, "model_length"), { kinds: ["truncated"] }),
  "an ending on calls, with none": whole(chat({ tools: [find] }, { content: null }, "tool_calls"), { gaps: ["calls"] }),
  "reasoning beside the completion": one(
    chat({}, { content: "Done." }, "stop", {
      model: "grok-4",
      usage: {
        prompt_tokens: 10,
        completion_tokens: 5,
        total_tokens: 115,
        completion_tokens_details: { reasoning_tokens: 100 },
      },
    }),
    { output: 105 },
  ),
  "a cost that a gateway reports": one(
    chat({}, { content: "Done." }, "stop", {
      usage: {
        prompt_tokens: 10,
        completion_tokens: 5,
        cost: 0.01,
        is_byok: true,
        cost_details: { upstream_inference_cost: 0.2 },
      },
    }),
    { cost: 0.21 },
  ),
  "Ollama at OpenAI's API": whole(
    chat({}, { content: "Done." }, "stop", { model: "deepseek-r1", system_fingerprint: "fp_ollama" }),
    { cost: undefined },
  ),
};
