import { z } from "zod";

/** Plain JSON Schema, as the model gets it. Only the `output` side forbids extra keys, as strict mode demands. */
export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output" = "input") {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}
