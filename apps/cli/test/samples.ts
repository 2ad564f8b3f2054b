const schema = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const NAMES = ["find_order", "refund"];
const ASK = { role: "user", content: "Refund order 7" };

/** An invented name, bad arguments, a good call, and a failure that ends the transcript. All share one call id. */
const STEPS = [
  { name: "find_orders", input: { id: 7 }, result: "No such tool" },
  { name: "find_order", input: { id: "7" }, result: "Bad id", is_error: true },
  { name: "find_order", input: { id: 7 }, result: '{"total":20}' },
  { name: "refund", input: { id: 7 }, result: "Declined", is_error: true },
];

export const OPENAI_CHAT = {
  model: "gpt-4o",
  tools: NAMES.map((name) => ({ type: "function", function: { name, parameters: schema } })),
  messages: [
    ASK,
    ...STEPS.flatMap(({ name, input, result, is_error }, index) => [
      {
        role: "assistant",
        content: null,
        tool_calls: [{ id: "c1", type: "function", function: { name, arguments: JSON.stringify(input) } }],
        usage: index
          ? undefined
          : { prompt_tokens: 100, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 40 } },
      },
      { role: "tool", tool_call_id: "c1", content: result, is_error },
    ]),
  ],
};

export const ANTHROPIC_CHAT = {
  model: "claude-sonnet-4-5",
  system: [{ type: "text", text: "Be brief." }],
  tools: NAMES.map((name) => ({ name, input_schema: schema })),
  messages: [
    ASK,
    ...STEPS.flatMap(({ name, input, result, is_error }, index) => [
      {
        role: "assistant",
        content: [{ type: "tool_use", id: "c1", name, input }],
        usage: index ? undefined : { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 },
      },
      {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: result }], is_error }],
      },
    ]),
  ],
};

const keyValues = (attributes: Record<string, string>) =>
  Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } }));

/** A run of one tool call. */
export const toolSpan = (
  number: number,
  name: string,
  error?: string,
  start = Date.UTC(2026, 5, 1) + number * 1000,
) => ({
  traceId: number.toString(16).padStart(32, "a"),
  spanId: "b".repeat(16),
  name: `execute_tool ${name}`,
  startTimeUnixNano: `${start}000000`,
  endTimeUnixNano: `${start + 5}000000`,
  attributes: keyValues({ "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name }),
  status: error ? { code: 2, message: error } : {},
});

export const otlpRequest = (spans: object[], service = "shop") => ({
  resourceSpans: [{ resource: { attributes: keyValues({ "service.name": service }) }, scopeSpans: [{ spans }] }],
});
