import { tool } from "@langchain/core/tools";
import { createReactAgent } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { langchainHandler } from "@toolglass/sdk";
import { MODEL_URL, QUESTION, runScenarios, tools as shopTools, Ticket } from "./shop.mjs";

const chat = (model, streaming) =>
  new ChatOpenAI({
    model,
    streaming,
    maxRetries: 1,
    apiKey: "secret-header",
    configuration: { baseURL: `${MODEL_URL}/v1` },
  });
const tools = Object.entries(shopTools).map(([name, { schema, run }]) => tool(run, { name, schema }));

await runScenarios(
  (model, streamed) =>
    createReactAgent({ llm: chat(model, streamed), tools }).invoke(
      { messages: [{ role: "user", content: QUESTION }] },
      { callbacks: [langchainHandler()] },
    ),
  // The client asks again by itself after a wrong reply.
  (model, prompt) => chat(model).withStructuredOutput(Ticket, { name: "ticket", method: "jsonSchema" }).invoke(prompt),
);
