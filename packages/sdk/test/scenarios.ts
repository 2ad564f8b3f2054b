import type { ScriptedCall, ScriptedReply, ScriptedRequest } from "@toolglass/demo/model/script";

const search = { name: "search_customer", arguments: { email: "ada@example.com" } };
const orders = { name: "get_orders", arguments: { customerId: "c_1", limit: 2 } };
const refund = { name: "refund_order", arguments: { orderId: "o_1" } };

/** The calls of each reply, before the last, which is prose. */
const STEPS: Record<string, ScriptedCall[][]> = {
  happy: [[search], [orders]],
  tool_error: [[refund], [refund]],
  unknown_tool: [[{ ...search, name: "search_customers" }], [search]],
  bad_args: [[{ ...orders, arguments: { customerId: "c_1", limit: "two" } }], [orders]],
  bad_json: [[{ ...orders, arguments: '{"customerId": "c_1", "lim' }], [orders]],
  parallel: [[search, orders]],
};

export const USAGE = { input: 1300, cacheRead: 1024, output: 40, reasoning: 10 };

/** The apps name the scenario as the model. Call ids repeat from run to run, as some servers' do. */
export function scenarioScript() {
  const triaged = new Set<string>();
  return ({ model, messages, path, format }: ScriptedRequest): ScriptedReply => {
    if (model === "structured") {
      const app = path.split("/")[1] ?? "";
      const priority = triaged.has(app) ? "high" : "urgent";
      triaged.add(app);
      return { text: JSON.stringify({ category: "billing", priority }), usage: USAGE };
    }
    const step = messages.filter(({ toolCalls }) => toolCalls?.length).length;
    const id = (at: number) => (format === "gemini" ? undefined : `call_${step}_${at}`);
    const toolCalls = STEPS[model]?.[step]?.map((call, at) => ({ ...call, id: id(at) }));
    return { toolCalls, text: toolCalls ? undefined : "All done, private prose.", usage: USAGE };
  };
}

/** What happens in an app that carries on after every failure. */
export const TRUTH = {
  happy: { status: "ok", modelCalls: 3, calls: ["search_customer ok", "get_orders ok"] },
  tool_error: { status: "recovered", modelCalls: 3, calls: ["refund_order error", "refund_order ok"] },
  unknown_tool: { status: "recovered", modelCalls: 3, calls: ["search_customers unknown_tool", "search_customer ok"] },
  bad_args: { status: "recovered", modelCalls: 3, calls: ["get_orders invalid_arguments", "get_orders ok"] },
  bad_json: { status: "recovered", modelCalls: 3, calls: ["get_orders invalid_arguments", "get_orders ok"] },
  parallel: { status: "ok", modelCalls: 2, calls: ["search_customer ok", "get_orders ok"] },
  structured: { status: "recovered", modelCalls: 2, calls: [], decisions: [["schema_failure", "ok"]] },
};
