import { run } from "@toolglass/sdk";
import { z } from "zod";
import { jsonSchemaOf } from "./json-schema.ts";
import type { Visit } from "./visit.ts";

const Listing = z.object({ title: z.string().max(60), bullets: z.array(z.string()).min(2) });
const format = { type: "json_schema", name: "product_listing", schema: jsonSchemaOf(Listing), strict: false } as const;

/** It declares no decision: the schema and its version are read from the request. The model is self-hosted. */
export function writeListing({ openai, text, labels }: Visit): Promise<unknown> {
  const request = { model: "harbor-writer-8b", instructions: "Write a shop listing.", input: text, store: false };
  return run("write_listing", () => openai.responses.create({ ...request, text: { format } }), labels);
}
