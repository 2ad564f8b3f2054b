import { Readable } from "node:stream";
import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { langchainHandler } from "@toolglass/sdk";
import { MODEL_URL, QUESTION, runScenarios, tools as shopTools, Ticket } from "./shop.mjs";

const chat = (model) =>
  new ChatOpenAI({
    model,
    maxRetries: 1,
    apiKey: "secret-header",
    configuration: { baseURL: `${MODEL_URL}/v1` },
  });
const tools = Object.entries(shopTools).map(([name, { schema, run }]) => tool(run, { name, schema }));

await runScenarios(
  async (model, streamed) => {
    // The model's own `streaming` option would download a tokenizer.
    const options = { callbacks: [langchainHandler()], streamMode: streamed ? "messages" : "values" };
    const agent = createReactAgent({ llm: chat(model), tools });
    await Readable.from(await agent.stream({ messages: [{ role: "user", content: QUESTION }] }, options)).toArray();
  },
  // The client asks again by itself after a wrong reply.
  (model, prompt) => chat(model).withStructuredOutput(Ticket, { name: "ticket", method: "jsonSchema" }).invoke(prompt),
);
