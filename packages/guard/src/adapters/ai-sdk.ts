import { type JSONSchema7, jsonSchema, type ModelMessage, type Tool } from "ai";
import { LRUCache } from "lru-cache";
import { toJsonText } from "../json.ts";
import { byName } from "../tools/by-name.ts";
import { orThrow, outputOf, type Presentation, present } from "../tools/present.ts";
import { checkedRules, either, type Forbid, forbiddenBy, pastOf, Steps } from "../tools/rules.ts";
import type { CallOutcome, GuardedTool, Policy, Rule } from "../tools/types.ts";

/** A reply enters the messages when its step ends, so only the latest are needed. */
const MOST_REMEMBERED = 10_000;

/**
 * Guarded tools for `generateText`, `streamText` and the AI SDK's agents. Without `policy.approve`, a call that needs
 * confirmation becomes one of the AI SDK's own approval requests.
 */
export function toAiSdkTools<Context = undefined>(
  tools: readonly GuardedTool<never, unknown, Context>[],
  policy: Policy<Context> & Presentation & { rules?: readonly Rule[] },
): Record<string, Tool<unknown, unknown>> {
  const rules = checkedRules(policy.rules ?? [], byName(tools));
  const steps = new Steps();
  const isDone = new LRUCache<string, boolean>({ max: MOST_REMEMBERED });

  function inTurn(messages: ModelMessage[], propose: (forbid?: Forbid) => Promise<CallOutcome>) {
    if (rules.length === 0) return propose(policy.forbid);
    // The calls of one step share its messages.
    return steps.inTurn(messages, (since) =>
      propose(either(forbiddenBy(rules, pastOf(messages, since)), policy.forbid)),
    );
  }

  const convert = (guarded: GuardedTool<never, unknown, Context>): Tool<unknown, unknown> => ({
    description: guarded.description,
    // Given no validator, the AI SDK leaves the arguments as the model wrote them.
    inputSchema: jsonSchema(guarded.jsonSchema as JSONSchema7),
    needsApproval: (input) => !policy.approve && guarded.needsApproval(toJsonText(input), policy.context as Context),
    async execute(input, { toolCallId, messages, abortSignal = policy.signal }) {
      const approve = policy.approve ?? (() => wasApproved(messages, toolCallId) || undefined);
      const call = { id: toolCallId, arguments: toJsonText(input) };
      const outcome = await inTurn(messages, (forbid) =>
        guarded.propose(call, { ...policy, approve, forbid, signal: abortSignal }),
      );
      isDone.set(toolCallId, outcome.ok);
      return JSON.parse(toJsonText(await present(orThrow(outcome), policy)));
    },
    // Rules read the messages, where a failure that `format` has reworded would otherwise pass for a good call.
    toModelOutput: ({ toolCallId, output }) => outputOf(output, isDone.get(toolCallId) ?? true),
  });
  return Object.fromEntries([...byName(tools)].map(([name, guarded]) => [name, convert(guarded)]));
}

function wasApproved(messages: ModelMessage[], callId: string): boolean {
  const request = messages
    .flatMap((message) => (message.role === "assistant" && Array.isArray(message.content) ? message.content : []))
    .filter((part) => part.type === "tool-approval-request")
    .findLast((part) => part.toolCallId === callId);
  const last = messages.at(-1);
  const answers = last?.role === "tool" ? last.content.filter((part) => part.type === "tool-approval-response") : [];
  return answers.find(({ approvalId }) => approvalId === request?.approvalId)?.approved === true;
}
