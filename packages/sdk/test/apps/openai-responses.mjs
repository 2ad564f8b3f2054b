import OpenAI from "openai";
import { zodTextFormat } from "openai/helpers/zod";
import { definitions, dispatch, MODEL_URL, QUESTION, runScenarios, Ticket } from "./shop.mjs";

const { responses } = new OpenAI({ baseURL: `${MODEL_URL}/v1`, apiKey: "secret-header" });
const tools = definitions.map((definition) => ({ type: "function", ...definition }));

await runScenarios(
  async (model, streamed) => {
    for (let request = { model, tools, input: QUESTION }; ; ) {
      const reply = await (streamed ? responses.stream(request).finalResponse() : responses.create(request));
      const input = [];
      for (const { call_id, name, arguments: given } of reply.output.filter(({ type }) => type === "function_call")) {
        input.push({ type: "function_call_output", call_id, output: JSON.stringify(await dispatch(name, given)) });
      }
      if (input.length === 0) return;
      request = { model, tools, input, previous_response_id: reply.id };
    }
  },
  async (model, input) => {
    const request = { model, input, text: { format: zodTextFormat(Ticket, "ticket") } };
    return (await responses.parse(request).withResponse()).data.output_parsed;
  },
);
