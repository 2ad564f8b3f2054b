import { z } from "zod";
import { route } from "./route.ts";

export const DELETE_BY = ["user", "session", "run", "service"] as const;

const deletion = z.object({
  by: z.enum(DELETE_BY),
  value: z.string().min(1).max(10_000).describe("The exact id or name. For a run, any of its trace ids"),
  dryRun: z.boolean().default(false).describe("Only counts"),
});
export type Deletion = z.output<typeof deletion>;

export const deleteRoute = route({
  method: "post",
  access: "admin",
  path: "/deletions",
  summary: "Start to erase every run that matches, whole and for good",
  input: deletion,
  output: z.object({ runs: z.number() }),
});

export const deletionsRoute = route({
  access: "admin",
  path: "/deletions",
  summary: "How many deletions are still being erased from disk",
  input: z.object({}),
  output: z.object({ pending: z.number() }),
});

/** A GET streams a backup. Its bytes are not JSON, so it is no `Route`. */
export const BACKUP_PATH = "/backup";

/** A POST takes one block of a backup. */
export const RESTORE_PATH = "/restore";
