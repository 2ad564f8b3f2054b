import { parseJson } from "@toolglass/core/json";
import { decision } from "@toolglass/sdk";
import type OpenAI from "openai";
import { z } from "zod";
import { jsonSchemaOf } from "./json-schema.ts";
import type { Visit } from "./visit.ts";

const ATTEMPTS = 3;

// Version 4 merged two categories, and nobody changed this prompt.
const PROMPT =
  "Sort this support ticket. Money back is a refund, sending goods back is a return, and a late parcel is order_status.";

const V3 = z.object({
  category: z.enum(["order_status", "refund", "return", "account", "product", "other"]).describe("What it is about"),
  urgency: z.enum(["low", "normal", "high"]).describe("How soon it needs an answer"),
  summary: z.string().describe("One sentence"),
});
const V4 = V3.extend({
  category: z.enum(["order_status", "after_sales", "account", "product", "other"]).describe("What it is about"),
  summary: z.string().describe("One sentence, without the customer's name"),
});

const contractOf = (version: string, schema: z.ZodObject) => ({
  schemaId: "ticket_triage",
  version,
  schema,
  format: { type: "json_schema", json_schema: { name: "ticket_triage", schema: jsonSchemaOf(schema) } } as const,
});
const [OLD, NEW] = [contractOf("3", V3), contractOf("4", V4)];

/** Says whether the ticket got a valid triage. If not, it waits for a person. */
export function triage(visit: Visit, model: string): Promise<boolean> {
  const { format, ...contract } = visit.random.chance(visit.release.newTriageShare) ? NEW : OLD;
  const messages: OpenAI.ChatCompletionMessageParam[] = [
    { role: "system", content: PROMPT },
    { role: "user", content: visit.text },
  ];
  return decision(contract, async (record) => {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const { choices } = await visit.openai.chat.completions.create({ model, messages, response_format: format });
      const content = choices[0]?.message.content ?? "";
      const { error } = contract.schema.safeParse(parseJson(content));
      if (!error) {
        record.action("executed");
        return true;
      }
      messages.push({ role: "assistant", content }, { role: "user", content: z.prettifyError(error) });
    }
    record.action("queued");
    return false;
  });
}
