import { PGlite } from "@electric-sql/pglite";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, type ModelMessage, stepCountIs } from "ai";
import { afterAll, expect, it, vi } from "vitest";
import { z } from "zod";
import { toLangChainTools } from "../src/adapters/langchain.ts";
import { guardTool, postgresLedger, toAiSdkTools } from "../src/index.ts";
import { calls, scripted } from "./support.ts";

const database = new PGlite();
const ledger = postgresLedger(database);
afterAll(() => database.close());

function refundTool() {
  const execute = vi.fn(() => ({ refunded: true }));
  const refund = guardTool({
    name: "refund",
    schema: z.object({ order: z.string(), cents: z.int() }),
    sideEffect: { key: ({ order }) => order },
    authorize: ({ cents }) => cents < 1000 || "Over the limit",
    execute,
  });
  return { execute, tools: [refund] };
}

const chatModel = ({ baseURL, apiKey }: any) => new ChatOpenAI({ model: "gpt-4o", apiKey, configuration: { baseURL } });

const LOOPS = {
  "the AI SDK": (server: any, tools: any, policy: any) =>
    generateText({
      model: server.chat("gpt-5"),
      tools: toAiSdkTools(tools, policy),
      prompt: "Go",
      stopWhen: stepCountIs(9),
    }),
  LangGraph: (server: any, tools: any, policy: any) =>
    createReactAgent({ llm: chatModel(server.connection), tools: toLangChainTools(tools, policy) }).invoke({
      messages: "Go",
    }),
};

it.each(Object.entries(LOOPS))("keeps every check in the loop of %s", async (order, loop) => {
  const proposals = [
    { cents: "5" },
    { cents: 5, force: true },
    { cents: 5000 },
    { cents: 5 },
    { cents: 5 },
    { cents: 6 },
  ];
  const server = await scripted([...proposals.map((args) => calls(["refund", { order, ...args }])), { text: "Done" }]);
  const { execute, tools } = refundTool();
  await loop(server, tools, { ledger, approve: () => true });

  expect(server.requests[0]?.tools).toMatchObject([{ name: "refund", schema: { required: ["order", "cents"] } }]);
  expect(server.requests.at(-1)?.toolResults.map(({ content }) => JSON.parse(content))).toMatchObject([
    { error: "invalid_arguments", issues: [{ field: "/cents", kind: "type" }] },
    { error: "invalid_arguments", issues: [{ field: "/force", kind: "additionalProperties" }] },
    { error: "denied", message: "Over the limit" },
    { refunded: true },
    { replayed: true, result: { refunded: true } },
    { error: "key_conflict" },
  ]);
  expect(execute).toHaveBeenCalledOnce();
});

it.each([true, false])("pauses through the AI SDK's approval requests (approved: %s)", async (approved) => {
  const server = await scripted([calls(["refund", { order: `ai-${approved}`, cents: 5 }]), { text: "Done" }]);
  const { execute, tools } = refundTool();
  const request = { model: server.chat("gpt-5"), tools: toAiSdkTools(tools, { ledger }) };
  const messages: ModelMessage[] = [{ role: "user", content: "Go" }];

  const first = await generateText({ ...request, messages });
  const { approvalId }: any = first.content.find(({ type }) => type === "tool-approval-request");
  expect(execute).not.toHaveBeenCalled();

  const answer: ModelMessage = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
  await generateText({ ...request, messages: [...messages, ...first.response.messages, answer] });
  expect(execute).toHaveBeenCalledTimes(Number(approved));
});

it("pauses through LangGraph's interrupt", async () => {
  const server = await scripted([calls(["refund", { order: "graph", cents: 5 }]), { text: "Done" }]);
  const { execute, tools } = refundTool();
  const agent = createReactAgent({
    llm: chatModel(server.connection),
    tools: toLangChainTools(tools, { ledger, approve: interrupt }),
    checkpointer: new MemorySaver(),
  });
  const thread = { configurable: { thread_id: "1" } };

  const paused: any = await agent.invoke({ messages: "Go" }, thread);
  expect(paused.__interrupt__).toMatchObject([{ value: { tool: "refund", arguments: { cents: 5 } } }]);
  expect(execute).not.toHaveBeenCalled();
  await agent.invoke(new Command({ resume: true }), thread);
  expect(execute).toHaveBeenCalledOnce();
});
