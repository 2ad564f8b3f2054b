import { type Exchange, QUERY, type Step, whole } from "./exchange.ts";

const ON_BEDROCK = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";
const bedrock = (request: object, content: object[], stopReason = "end_turn", usage = {}): Step => ({
  path: `/model/${encodeURIComponent(ON_BEDROCK)}/converse`,
  request: {
    modelId: ON_BEDROCK,
    messages: [{ role: "user", content: [{ text: "Find my order" }] }],
    toolConfig: {
      tools: [{ toolSpec: { name: "find", inputSchema: { json: QUERY } } }, { cachePoint: { type: "default" } }],
    },
    ...request,
  },
  reply: {
    output: { message: { role: "assistant", content } },
    stopReason,
    usage: { inputTokens: 0, outputTokens: 0, ...usage },
  },
});

const toolUse = { toolUse: { toolUseId: "t1", name: "find", input: { q: "a" } } };

export const BEDROCK: Record<string, Exchange> = {
  "a loop on Bedrock": {
    steps: [
      bedrock({}, [toolUse], "tool_use", {
        inputTokens: 1000,
        cacheWriteInputTokens: 100_000,
        cacheDetails: [{ ttl: "1h", inputTokens: 100_000 }],
      }),
      bedrock(
        {
          messages: [
            { role: "user", content: [{ text: "Find my order" }] },
            { role: "assistant", content: [toolUse] },
            { role: "user", content: [{ toolResult: { toolUseId: "t1", content: [{ json: { error: "down" } }] } }] },
          ],
        },
        [{ text: "Sorry." }],
      ),
    ],
    truth: { calls: ["find error"], input: 101_000, cost: 0.0033 + 0.66 },
  },
  "Bedrock's guardrail": whole(bedrock({}, [{ text: "No." }], "guardrail_intervened"), { kinds: ["refusal"] }),
};
