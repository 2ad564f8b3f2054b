import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, stepCountIs, streamText } from "ai";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { toLangChainTools } from "../src/adapters/langchain.ts";
import { guardTool, runTools, toAiSdkTools } from "../src/index.ts";
import { calls, scripted } from "./support.ts";

const rules = [
  { name: "look-first", tool: "refund", after: { tool: "lookup", same: ["order"] } },
  { name: "one-mail", tool: "mail", atMost: 1 },
  { name: "small", tool: "refund", arguments: { properties: { amount: { maximum: 500 }, note: { enum: ["ok"] } } } },
];

function shop(confirm = false) {
  const ran: string[] = [];
  const schema = z.object({ order: z.string(), amount: z.number().optional(), note: z.string().optional() });
  const tools = ["lookup", "refund", "mail"].map((name) =>
    guardTool({
      name,
      schema,
      confirm,
      async execute({ order }) {
        if (order === "gone") throw new Error("No such order");
        if (order === "void") return { error: "No such order" };
        ran.push(`${name} ${order}`);
      },
    }),
  );
  return { ran, tools };
}

const settings = (server: any, tools: any, messages: any, policy = {}) => ({
  model: server.chat("gpt-5"),
  messages,
  tools: toAiSdkTools(tools, { rules, ...policy }),
  stopWhen: stepCountIs(9),
});
const graph = ({ connection: { baseURL, apiKey } }: any, tools: any, options: object) =>
  createReactAgent({
    llm: new ChatOpenAI({ model: "gpt-4o", apiKey, configuration: { baseURL } }),
    tools: toLangChainTools(tools, { rules, approve: interrupt }),
    ...options,
  });
const inGraph = (version: string) => async (server: any, tools: any, messages: any) =>
  (await graph(server, tools, { version }).invoke({ messages })).messages;
const LOOPS = {
  "LangGraph, with a task for each step": inGraph("v1"),
  "LangGraph, with a task for each call": inGraph("v2"),
  runTools: async (server: any, tools: any, messages: any) =>
    (await runTools({ model: server.chat("gpt-5"), tools, messages, rules })).messages,
  generateText: async (server: any, tools: any, messages: any) => [
    ...messages,
    ...(await generateText(settings(server, tools, messages))).response.messages,
  ],
  streamText: async (server: any, tools: any, messages: any) => [
    ...messages,
    ...(await streamText(settings(server, tools, messages)).response).messages,
  ],
};

const [A, B, GONE] = ["A", "B", "gone"].map((order) => ({ order }));
const [DONE, ASKED] = [{ text: "Done" }, { role: "user", content: "Help" }];

describe.each(Object.entries(LOOPS))("in %s", (_, loop) => {
  it("a call that would break a rule does not run, and the model is told why", async () => {
    const { ran, tools } = shop();
    const server = await scripted([
      calls(["lookup", B], ["lookup", GONE], ["refund", A]),
      calls(["refund", GONE], ["refund", { ...B, amount: 501 }], ["refund", { ...B, note: "[redacted]" }]),
      calls(["lookup", A], ["refund", A], ["mail", A], ["mail", B]),
      calls(["mail", B]),
      DONE,
    ]);
    await loop(server, tools, [ASKED]);
    expect(ran).toEqual(["lookup B", "lookup A", "refund A", "mail A"]);
    expect(server.requests[1]?.toolResults.at(-1)?.content).toMatch(
      /must follow a good call of lookup with order .*A.*look-first/,
    );
  });

  it("a call whose result is an error meets no after", async () => {
    const { ran, tools } = shop();
    const [lookup, refund] = ["lookup", "refund"].map((name): [string, object] => [name, { order: "void" }]);
    const server = await scripted([calls(lookup, refund), calls(refund), DONE]);
    await loop(server, tools, [ASKED]);
    const told = server.requests.slice(1).map(({ toolResults }) => toolResults.at(-1)?.content);
    expect([ran, told]).toEqual([[], [expect.stringContaining("look-first"), expect.stringContaining("look-first")]]);
  });

  it("an earlier turn meets an after, and counts toward no atMost", async () => {
    const { ran, tools } = shop();
    const server = await scripted([calls(["lookup", A], ["mail", A]), DONE, calls(["refund", A], ["mail", B]), DONE]);
    const history = await loop(server, tools, [ASKED]);
    await loop(server, tools, [...history, ASKED]);
    expect(ran).toEqual(["lookup A", "mail A", "refund A", "mail B"]);
  });
});

it("in the AI SDK's loop, a failure meets no after however it is worded", async () => {
  const { ran, tools } = shop();
  const server = await scripted([calls(["lookup", GONE]), calls(["refund", GONE]), DONE]);
  const format = ({ status }: any) => `The call is ${status === "denied" ? status : "over"}`;
  await generateText(settings(server, tools, [ASKED], { format }));
  expect([ran, server.requests[2]?.toolResults.at(-1)?.content]).toEqual([[], "The call is denied"]);
});

it.each(["v1", "v2"])("atMost holds across the interrupts of LangGraph's %s", async (version) => {
  const { ran, tools } = shop(true);
  const server = await scripted([calls(["mail", A], ["mail", B]), DONE]);
  const agent = graph(server, tools, { version, checkpointer: new MemorySaver() });
  const thread = { configurable: { thread_id: "1" } };
  let state: any = await agent.invoke({ messages: [ASKED] }, thread);
  while (state.__interrupt__) {
    state = await agent.invoke(new Command({ resume: { [state.__interrupt__[0].id]: true } }), thread);
  }
  expect(ran).toEqual(["mail A"]);
  expect(server.requests[1]?.toolResults.at(-1)?.content).toMatch(/one-mail/);
});

it("a LangChain tool that is called with no conversation runs only where no rule needs one", async () => {
  const { ran, tools } = shop();
  const [, refund, mail] = toLangChainTools(tools, { rules: rules.slice(1) });
  expect(await mail?.invoke(A)).toMatch(/one-mail needs the conversation/);
  expect(await refund?.invoke({ ...A, amount: 501 })).toMatch(/the rule small/);
  await refund?.invoke(B);
  expect(ran).toEqual(["refund B"]);
});

it.each([
  [{ tool: "refnud", atMost: 1 }, /refnud is not among/],
  [{ tool: "refund", after: "lookup" }, /not among/],
  [{ tool: "refund", atmost: 1 }, /needs after/],
  [{ tool: "refund", arguments: { amount: { maximum: 5 } } }, /must be a JSON Schema/],
  [{ tool: "refund", arguments: { properties: { order: { pattern: "^(?!test)" } } } }, /linear time/],
  [
    { tool: "refund", arguments: { dependentSchemas: { note: { propertyNames: { pattern: "(?!x)" } } } } },
    /linear time/,
  ],
])("refuses the rule %j", (rule: any, message) =>
  expect(() => toAiSdkTools(shop().tools, { rules: [{ name: "r", ...rule }] })).toThrow(message),
);
