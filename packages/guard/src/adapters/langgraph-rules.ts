import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { UserRule } from "@toolglass/core/user-rules";
import type { ModelMessage } from "ai";
import { toText } from "../json.ts";
import { either, type Forbid, forbiddenBy, pastOf, Steps } from "../tools/rules.ts";
import type { CallOutcome } from "../tools/types.ts";

/** As much of a message as rules look at. */
function converted(message: BaseMessage): ModelMessage[] {
  if (HumanMessage.isInstance(message)) return [{ role: "user", content: "" }];
  if (ToolMessage.isInstance(message)) {
    const { tool_call_id: toolCallId, name: toolName = "", status, content } = message;
    const output = { type: status === "error" ? "error-text" : "text", value: toText(content) } as const;
    return [{ role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] }];
  }
  const calls = (AIMessage.isInstance(message) && message.tool_calls) || [];
  const content = calls.map(
    ({ id = "", name, args }) => ({ type: "tool-call", toolCallId: id, toolName: name, input: args }) as const,
  );
  return [{ role: "assistant", content }];
}

/** LangGraph's `ToolNode` hands a tool its input: the messages, or a state that has them. */
function messagesIn(state: unknown): BaseMessage[] {
  const messages = Array.isArray(state) ? state : (state as { messages?: unknown } | undefined)?.messages;
  return Array.isArray(messages) ? messages : [];
}

const withoutConversation =
  (rules: readonly UserRule[]): Forbid =>
  (name, args) => {
    const blind = rules.find(({ tool, after, atMost }) => tool === name && (after ?? atMost) !== undefined);
    if (blind) return `The rule ${blind.name} needs the conversation, which only LangGraph's ToolNode gives to a tool`;
    return forbiddenBy(rules, pastOf([], []))(name, args);
  };

/** Gives a function that proposes a call in its turn, with what the rules forbid at that point. */
export function underRules(rules: readonly UserRule[]) {
  const steps = new Steps();
  const limits = rules.flatMap(({ name, tool, atMost }) => (atMost === undefined ? [] : { name, tool, atMost }));

  return (state: unknown, callId: string, propose: (forbid?: Forbid) => Promise<CallOutcome>) => {
    if (rules.length === 0) return propose();
    const all = messagesIn(state);
    const reply = all.findLast((message) => AIMessage.isInstance(message));
    const calls = reply?.tool_calls ?? [];
    const position = calls.findIndex(({ id }) => id === callId);
    if (!reply || position < 0) return propose(withoutConversation(rules));

    return steps.inTurn(reply, (outcomes) => {
      const messages = all.flatMap(converted);
      // After an interrupt a call is proposed again.
      const since = outcomes.filter((outcome) => outcome.callId !== callId);
      const answers = all.slice(all.lastIndexOf(reply)).filter((message) => ToolMessage.isInstance(message));
      const known = new Set([
        ...since.map((outcome) => outcome.callId),
        ...answers.map((answer) => answer.tool_call_id),
      ]);
      // A graph may resume each call of a step by itself. An earlier one whose end is not known may have run.
      const presumed = calls
        .slice(0, position)
        .filter(({ id = "" }) => !known.has(id))
        .map(({ name, args }) => ({ ok: true, status: "executed", tool: name, arguments: args }) as const);
      const byRules = forbiddenBy(rules, pastOf(messages, since));
      const byLimits = forbiddenBy(limits, pastOf(messages, [...since, ...presumed]));
      return propose(either(byRules, byLimits));
    });
  };
}
