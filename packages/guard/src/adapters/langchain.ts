import { randomUUID } from "node:crypto";
import { ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool, type ToolRunnableConfig } from "@langchain/core/tools";
import { toJsonText, toText } from "../json.ts";
import { byName } from "../tools/by-name.ts";
import { orThrow, type Presentation, present } from "../tools/present.ts";
import { checkedRules, either } from "../tools/rules.ts";
import type { GuardedTool, Policy, Rule } from "../tools/types.ts";
import { underRules } from "./langgraph-rules.ts";

/** Guarded tools for LangChain and LangGraph. To pause a graph for approval, pass `approve: interrupt`. */
export function toLangChainTools<Context = undefined>(
  tools: readonly GuardedTool<never, unknown, Context>[],
  policy: Policy<Context> & Presentation & { rules?: readonly Rule[] },
): DynamicStructuredTool[] {
  const inTurn = underRules(checkedRules(policy.rules ?? [], byName(tools)));
  return [...byName(tools).values()].map((guarded) => {
    async function func(input: unknown, _: unknown, config?: ToolRunnableConfig & { state?: unknown }) {
      const { toolCall, state, signal = policy.signal } = config ?? {};
      const call = { id: toolCall?.id ?? randomUUID(), arguments: toJsonText(input) };
      const outcome = orThrow(
        await inTurn(state, call.id, (byRules) =>
          guarded.propose(call, { ...policy, signal, forbid: either(byRules, policy.forbid) }),
        ),
      );
      const content = toText(await present(outcome, policy));
      if (!toolCall?.id) return content;
      const status = outcome.ok ? "success" : "error";
      return new ToolMessage({ content, status, name: guarded.name, tool_call_id: toolCall.id });
    }

    // The model is shown the schema, but calls go to a twin that takes anything: LangChain's own check would answer
    // bad arguments before the guard could, and without naming the field.
    const fields = { name: guarded.name, description: guarded.description ?? "", func };
    const twin = new DynamicStructuredTool({ ...fields, schema: {} });
    return Object.assign(new DynamicStructuredTool({ ...fields, schema: guarded.jsonSchema }), {
      call: twin.call.bind(twin),
    });
  });
}
