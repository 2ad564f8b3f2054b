import { type Exchange, one, QUERY, type Step, user, whole } from "./exchange.ts";

const claudeFind = { name: "find", input_schema: QUERY };
const text = (words: string) => ({ type: "text", text: words });
const use = (name: string, input: object, more = {}) => ({ type: "tool_use", id: "toolu_1", name, input, ...more });
const CLAUDE = "claude-sonnet-4-5";
const anthropic = (request: object, content: object[], stop_reason = "end_turn", usage = {}): Step => ({
  path: "/v1/messages",
  request: { model: CLAUDE, max_tokens: 99, messages: user, ...request },
  reply: {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: CLAUDE,
    content,
    stop_reason,
    usage: { input_tokens: 0, output_tokens: 0, ...usage },
  },
});

const TOOLSET = { tools: [{ type: "computer_toolset_20260801" }, claudeFind] };
const change = (type: string, tool: object) => [...user, { role: "system", content: [{ type, tool }] }];

export const ANTHROPIC: Record<string, Exchange> = {
  "a member of a toolset": one(anthropic(TOOLSET, [use("screenshot", {}, { toolset_name: "computer" })], "tool_use"), {
    calls: ["screenshot unknown"],
    kinds: [],
  }),
  "an invented name beside a toolset": whole(anthropic(TOOLSET, [use("lookup", {})], "tool_use"), {
    calls: ["lookup unknown_tool"],
  }),
  "a tool that a system message added": one(
    anthropic(
      {
        tools: [claudeFind],
        messages: change("tool_addition", {
          type: "tool_definition",
          definition: { name: "pay", input_schema: QUERY },
        }),
      },
      [use("pay", { q: "a" })],
      "tool_use",
    ),
    { calls: ["pay unknown"], kinds: [] },
  ),
  "a tool that a system message took away": whole(
    anthropic(
      {
        tools: [claudeFind, { name: "pay", input_schema: QUERY }],
        messages: change("tool_removal", { type: "tool_reference", name: "pay" }),
      },
      [use("pay", { q: "a" })],
      "tool_use",
    ),
    { calls: ["pay unknown_tool"] },
  ),
  "Claude's remote call that failed": one(
    anthropic({ tools: [{ type: "mcp_toolset", mcp_server_name: "shop" }] }, [
      { type: "mcp_tool_use", id: "m1", name: "find", server_name: "shop", input: {} },
      { type: "mcp_tool_result", tool_use_id: "m1", is_error: true, content: [text("down")] },
      text("Sorry."),
    ]),
    { calls: ["find error"] },
  ),
  "a paused turn is no answer yet": whole(
    anthropic(
      { output_config: { format: { type: "json_schema", schema: QUERY } } },
      [text("Searching."), { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} }],
      "pause_turn",
    ),
    { calls: [], kinds: [] },
  ),
  "an answer that a citation splits": whole(
    anthropic({ output_config: { format: { type: "json_schema", schema: QUERY } } }, [text('{"q":"a'), text('b"}')]),
    { kinds: [] },
  ),
  "a turn that timed out at the provider": whole(anthropic({}, [text("Well")], "server_timeout"), {
    kinds: ["provider_error"],
  }),
  "an hour's cache write and two searches": one(
    anthropic({}, [text("Done.")], "end_turn", {
      cache_creation_input_tokens: 100_000,
      cache_creation: { ephemeral_1h_input_tokens: 100_000 },
      server_tool_use: { web_search_requests: 2 },
    }),
    { input: 100_000, cost: 0.6 + 0.02 },
  ),
  "a compaction": one(
    anthropic({}, [text("Done.")], "end_turn", {
      input_tokens: 50_000,
      iterations: [
        { type: "compaction", input_tokens: 180_000, output_tokens: 2000 },
        { type: "message", input_tokens: 50_000, output_tokens: 0 },
      ],
    }),
    { input: 230_000, output: 2000, cost: 0.69 + 0.03 },
  ),
};
