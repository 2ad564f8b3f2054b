import { createOpenAI } from "@ai-sdk/openai";
import { generateText, Output, stepCountIs, streamText } from "ai";
import { MODEL_URL, QUESTION, runScenarios, tools as shopTools, Ticket } from "./shop.mjs";

const openai = createOpenAI({ baseURL: `${MODEL_URL}/v1`, apiKey: "secret-header" });
const tools = Object.fromEntries(
  Object.entries(shopTools).map(([name, { schema, run }]) => [name, { inputSchema: schema, execute: run }]),
);
// Without a tracer provider, this does nothing.
const experimental_telemetry = { isEnabled: true };

await runScenarios(
  async (model, streamed) => {
    const request = {
      model: openai.chat(model),
      prompt: QUESTION,
      tools,
      stopWhen: stepCountIs(5),
      experimental_telemetry,
    };
    await (streamed ? streamText(request).text : generateText(request));
  },
  async (model, prompt) =>
    (await generateText({ model: openai(model), prompt, output: Output.object({ schema: Ticket }) })).output,
);
