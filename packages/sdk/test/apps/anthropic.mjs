import Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { definitions, dispatch, MODEL_URL, QUESTION, runScenarios, Ticket } from "./shop.mjs";

const client = new Anthropic({ baseURL: MODEL_URL, apiKey: "secret-header" });
const tools = definitions.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters }));

await runScenarios(
  async (model, streamed) => {
    const messages = [{ role: "user", content: QUESTION }];
    for (;;) {
      const request = { model, max_tokens: 100, messages, tools };
      const { content } = streamed
        ? await client.messages.stream(request).finalMessage()
        : (await client.messages.create(request).withResponse()).data;
      const results = [];
      for (const { id, name, input } of content.filter(({ type }) => type === "tool_use")) {
        const { error, ...result } = await dispatch(name, input);
        results.push({
          type: "tool_result",
          tool_use_id: id,
          content: error ?? JSON.stringify(result),
          is_error: !!error,
        });
      }
      if (results.length === 0) return;
      messages.push({ role: "assistant", content }, { role: "user", content: results });
    }
  },
  async (model, content) => {
    const format = {
      type: "json_schema",
      schema: z.toJSONSchema(Ticket),
      parse: (text) => Ticket.parse(JSON.parse(text)),
    };
    const request = { model, max_tokens: 100, messages: [{ role: "user", content }], output_config: { format } };
    return (await client.messages.parse(request)).parsed_output;
  },
);
