import { type DecisionRecord, decision, run } from "@toolglass/sdk";
import { z } from "zod";
import { jsonSchemaOf } from "./json-schema.ts";
import type { Visit } from "./visit.ts";

const PROMPT = "Assess this returned item. Worn goods carry a 15% restocking fee. Answer in JSON.";

const Assessment = z.object({
  condition: z.enum(["new", "worn", "damaged"]).describe("As the warehouse found it"),
  fee: z.number().describe("The restocking fee in dollars"),
  refund: z.number().describe("The price less the fee"),
});
const schema = jsonSchemaOf(Assessment, "output");

async function askPrimary({ anthropic, text }: Visit): Promise<string> {
  const { content } = await anthropic.messages.create({
    model: "claude-sonnet-4-5",
    max_tokens: 400,
    system: PROMPT,
    messages: [{ role: "user", content: text }],
    output_config: { format: { type: "json_schema", schema } },
  });
  return content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

/** The fallback was wired up in a hurry, in plain JSON mode. */
async function askFallback({ openai, text }: Visit): Promise<string> {
  const { choices } = await openai.chat.completions.create({
    model: "gpt-4o-mini",
    messages: [
      { role: "system", content: `${PROMPT} ${JSON.stringify(schema)}` },
      { role: "user", content: text },
    ],
    response_format: { type: "json_object" },
  });
  return choices[0]?.message.content ?? "";
}

async function assess(visit: Visit, record: DecisionRecord): Promise<void> {
  const { fee, refund } = Assessment.parse(JSON.parse(await askPrimary(visit).catch(() => askFallback(visit))));
  const addsUp = Math.abs(fee + refund - visit.order.price) < 0.01;
  if (!addsUp) record.semanticFailure("The refund and the fee do not add up to the price");
  record.action(addsUp ? "executed" : "queued");
}

export function assessReturn(visit: Visit): Promise<void> {
  const contract = { schemaId: "return_assessment", version: "2", schema, mode: "strict" } as const;
  return run("assess_return", () => decision(contract, (record) => assess(visit, record)), visit.labels);
}
