import { GoogleGenAI } from "@google/genai";
import { z } from "zod";
import { definitions, dispatch, MODEL_URL, QUESTION, runScenarios, Ticket } from "./shop.mjs";

const { models } = new GoogleGenAI({ apiKey: "secret-header", httpOptions: { baseUrl: MODEL_URL } });
const config = { tools: [{ functionDeclarations: definitions }] };

await runScenarios(
  async (model, streamed) => {
    const contents = [{ role: "user", parts: [{ text: QUESTION }] }];
    for (;;) {
      const request = { model, contents, config };
      const parts = [];
      const chunks = streamed ? await models.generateContentStream(request) : [await models.generateContent(request)];
      for await (const { candidates } of chunks) parts.push(...(candidates[0].content?.parts ?? []));
      const results = [];
      for (const { name, args } of parts.flatMap(({ functionCall }) => functionCall ?? [])) {
        results.push({ functionResponse: { name, response: { output: await dispatch(name, args) } } });
      }
      if (results.length === 0) return;
      contents.push({ role: "model", parts }, { role: "user", parts: results });
    }
  },
  async (model, contents) => {
    const config = { responseMimeType: "application/json", responseJsonSchema: z.toJSONSchema(Ticket) };
    return Ticket.parse(JSON.parse((await models.generateContent({ model, contents, config })).text));
  },
);
