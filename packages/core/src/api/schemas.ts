import { z } from "zod";

const change = z.object({
  path: z.string(),
  /** A keyword of JSON Schema, or `field` or `alternative` when a whole one came or went. */
  keyword: z.string(),
  /** Some value that passed before may fail now. */
  breaking: z.boolean(),
  summary: z.string(),
  /** As text. Absent on the side where the keyword is. */
  before: z.string().optional(),
  after: z.string().optional(),
});
export type Change = z.output<typeof change>;

const advice = z.object({
  rule: z.string(),
  severity: z.enum(["error", "warning"]),
  path: z.string(),
  message: z.string(),
});
export type Advice = z.output<typeof advice>;
