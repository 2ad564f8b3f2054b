import { Agent, run, setDefaultOpenAIClient, setTraceProcessors, tool } from "@openai/agents";
import * as toolglass from "@toolglass/sdk";
import OpenAI from "openai";
import { MODEL_URL, QUESTION, runScenarios, tools as shopTools, Ticket } from "./shop.mjs";

setDefaultOpenAIClient(new OpenAI({ baseURL: `${MODEL_URL}/v1`, apiKey: "secret-header" }));
setTraceProcessors([toolglass.openaiAgentsProcessor()]);

// Each call is seen three times: at the wire, by the adapter and by the wrapper.
const tools = Object.entries(shopTools).map(([name, { schema, run }]) =>
  tool({ name, description: name, parameters: schema, execute: toolglass.tool(name, run) }),
);

await runScenarios(
  async (model, stream) => (await run(new Agent({ name: "support", model, tools }), QUESTION, { stream })).completed,
  async (model, prompt) => (await run(new Agent({ name: "triage", model, outputType: Ticket }), prompt)).finalOutput,
);
