import { ROW_KINDS } from "@toolglass/telemetry/otlp/chunk";
import { type Database, select } from "../store/database.ts";
import { runsAt } from "../store/links.ts";
import { idList } from "../store/lists.ts";
import { sql } from "../store/sql.ts";

/** Whether the id has spans, or the page that is kept once they have expired. Scores alone make no run. */
export async function runExists(db: Database, traceId: string): Promise<boolean> {
  const traces = idList((await runsAt(db, [traceId], "read")).flatMap(({ traceIds }) => traceIds));
  const query = sql`SELECT 1 FROM spans WHERE trace_id IN ${traces} AND signal = ${ROW_KINDS.traces} LIMIT 1
    UNION ALL SELECT 1 FROM expired_runs WHERE trace_id IN ${traces} LIMIT 1`;
  return (await select(db, query)).length > 0;
}
