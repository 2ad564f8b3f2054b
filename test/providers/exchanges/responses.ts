import { type Exchange, find, object, one, QUERY, type Step, user, whole } from "./exchange.ts";

const said = (words: string) => ({
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text: words }],
});

const called = (name: string, args: object, more = {}) => ({
  type: "function_call",
  call_id: "c1",
  name,
  arguments: JSON.stringify(args),
  ...more,
});

const responses = (request: object, output: object[], more = {}): Step => ({
  path: "/v1/responses",
  request: { model: "gpt-5", input: user, ...request },
  reply: {
    id: "resp_1",
    object: "response",
    status: "completed",
    model: "gpt-5",
    output,
    usage: { input_tokens: 10, output_tokens: 5 },
    ...more,
  },
});

const STRICT = { text: { format: { type: "json_schema", name: "answer", strict: true, schema: QUERY } } };
const space = (name: string, key: string) => ({
  type: "namespace",
  name,
  tools: [{ type: "function", name: "search", parameters: object({ [key]: { type: "string" } }) }],
});

const SPACES = { tools: [space("crm", "customer"), space("docs", "query")] };
const SHOP = { tools: [{ type: "mcp", server_label: "shop" }] };
const remote = { id: "m1", name: "find", server_label: "shop", arguments: "{}" };
const patch = { type: "apply_patch_call", call_id: "c1", operation: { type: "delete_file", path: "a" } };

export const RESPONSES: Record<string, Exchange> = {
  "a call in one of two namespaces": one(responses(SPACES, [called("search", { query: "a" }, { namespace: "docs" })]), {
    calls: ["search unknown"],
    kinds: [],
  }),
  "the other namespace's arguments": one(responses(SPACES, [called("search", { query: "a" }, { namespace: "crm" })]), {
    calls: ["search invalid_arguments"],
  }),
  "a patch that the app could not apply": {
    steps: [
      responses({ tools: [{ type: "apply_patch" }], ...STRICT }, [patch]),
      responses(
        {
          tools: [{ type: "apply_patch" }],
          ...STRICT,
          input: [
            ...user,
            patch,
            { type: "apply_patch_call_output", call_id: "c1", status: "failed", output: "No such file" },
          ],
        },
        [said('{"q":"a"}')],
        { id: "resp_2" },
      ),
    ],
    truth: { calls: ["apply_patch error"], kinds: ["tool_error"], gaps: [] },
  },
  "a click of the computer tool": one(
    responses({ tools: [{ type: "computer_use_preview" }] }, [
      { type: "computer_call", call_id: "c1", action: { type: "click", x: 1, y: 2 } },
    ]),
    { calls: ["computer unknown"], kinds: [] },
  ),
  "a remote call that failed": one(
    responses(SHOP, [{ type: "mcp_call", ...remote, status: "failed", error: "down" }, said("Sorry.")]),
    { calls: ["find error"], status: "degraded" },
  ),
  "a remote call before a structured answer": whole(
    responses({ ...SHOP, ...STRICT }, [{ type: "mcp_call", ...remote, output: "found" }, said('{"q":7}')]),
    { calls: ["find ok"], kinds: ["schema_failure"] },
  ),
  "a remote call that waits for approval": one(responses(SHOP, [{ type: "mcp_approval_request", ...remote }]), {
    calls: ["find paused"],
    status: "ok",
  }),
  "a tool that was added in the input": one(
    responses(
      {
        tools: [{ type: "function", name: "ask", parameters: QUERY }],
        input: [
          ...user,
          { type: "additional_tools", role: "developer", tools: [{ type: "function", ...find.function }] },
        ],
      },
      [called("find", { q: 7 })],
    ),
    { calls: ["find invalid_arguments"] },
  ),
  "searches, of which only one has a fee, in the priority tier": whole(
    responses(
      { tools: [{ type: "web_search" }] },
      [
        { type: "web_search_call", status: "completed", action: { type: "search" } },
        { type: "web_search_call", status: "completed", action: { type: "open_page" } },
        said("Done."),
      ],
      { service_tier: "priority", usage: { input_tokens: 100_000, output_tokens: 0 } },
    ),
    { calls: [], cost: 0.25 + 0.01 },
  ),
  "a search that the provider does not charge for": whole(
    responses({}, [{ type: "web_search_call", status: "completed" }, said("Done.")], {
      tool_usage: { web_search: { num_requests: 0 } },
      usage: { input_tokens: 100_000, output_tokens: 0 },
    }),
    { cost: 0.125 },
  ),
  "a tier with no known price": whole(responses({}, [said("Done.")], { service_tier: "ultrafast" }), {
    cost: undefined,
  }),
  "a reply that the user steered elsewhere": whole(
    responses(STRICT, [said('{"q":')], { status: "incomplete", incomplete_details: { reason: "steered" } }),
    { kinds: [] },
  ),
  "the provider's own clock, program and video": one(
    responses(
      { tools: [{ type: "clock" }, { type: "programmatic_tool_calling" }, { type: "function", ...find.function }] },
      [
        { type: "clock_call", id: "k1", call_id: "k1" },
        { type: "clock_call_output", id: "k2", call_id: "k1", output: "12:00" },
        { type: "video_read_call", id: "v1", call_id: "v1", status: "completed" },
        { type: "program", id: "p1", call_id: "p1", code: "find({ q: 'a' })" },
        called("find", { q: "a" }),
      ],
    ),
    { calls: ["find unknown"], kinds: [], gaps: [] },
  ),
  "a result that asks the user for more": {
    steps: [
      responses({}, [called("find", { q: "a" })]),
      responses(
        {
          input: [
            ...user,
            called("find", { q: "a" }),
            { type: "function_call_output", call_id: "c1", output: '{"resultType":"input_required"}' },
          ],
        },
        [said("Which one?")],
        { id: "resp_2" },
      ),
    ],
    truth: { calls: ["find paused"], kinds: [] },
  },
};
