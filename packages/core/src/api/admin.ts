import { z } from "zod";
import { route } from "./route.ts";

const reanalysis = z.object({
  running: z.boolean(),
  done: z.number(),
  total: z.number(),
  error: z.string().nullable(),
});
/** `done` and `total` count traces. */
export type Reanalysis = z.output<typeof reanalysis>;

export const reanalyzeRoute = route({
  method: "post",
  access: "admin",
  path: "/reanalysis",
  summary: "Start to apply the collector's present prices, rules and dialects to all stored spans",
  input: z.object({}),
  output: reanalysis,
});

export const reanalysisRoute = route({
  access: "admin",
  path: "/reanalysis",
  summary: "How far this collector's reanalysis has come",
  input: z.object({}),
  output: reanalysis,
});

export const statusRoute = route({
  path: "/status",
  summary: "The collector and its store",
  input: z.object({}),
  output: z.object({
    version: z.string(),
    startedAt: z.number(),
    store: z.enum(["embedded", "server", "cluster"]),
    storageFormat: z.number(),
    pending: z.number(),
    /** `null` when it could not be bound. */
    grpcPort: z.number().nullable(),
    tables: z.array(z.object({ name: z.string(), rows: z.number(), bytes: z.number() })),
    diskFreeBytes: z.number().nullable(),
    retention: z.object({ days: z.number().nullable(), contentDays: z.number().nullable() }),
    /** Since this collector started. */
    storedRecords: z.number(),
    refusals: z.array(z.object({ reason: z.string(), count: z.number() })),
    drops: z.array(z.object({ reason: z.string(), count: z.number() })),
  }),
});
