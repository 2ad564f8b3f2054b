import { log } from "../log.ts";
import { Output } from "../otlp/cursor.ts";
import type { Database } from "../store/database.ts";
import { FROZEN } from "../store/slice-format.ts";
import { readChunkRows } from "../store/spans.ts";
import { ids, inBatches, sql } from "../store/sql.ts";
import { AnalysisError, type Analyst } from "../worker/analyst.ts";
import { type WholeRuns, wholeRuns } from "./whole-runs.ts";
import { SLICE_WITHOUT_CONTENT } from "./without-content.ts";

/** A run that cannot be analysed has no page to keep. When analysis fails, the batch is halved until it stands alone. */
async function storePages(db: Database, analyst: Analyst, seeds: readonly string[]): Promise<WholeRuns[]> {
  const runs = await wholeRuns(db, seeds);
  try {
    const rows = new Output();
    for (const page of await analyst.run("expiredPages", {}, await readChunkRows(db, runs.traces, "upkeep")))
      rows.copy(Buffer.from(page.traceId, "hex")).text(page.detail);
    const data = [rows.written()];
    await db.insert({ table: "expired_runs", columns: "trace_id, detail", format: "RowBinary", data }, "upkeep");
  } catch (error) {
    if (!(error instanceof AnalysisError)) throw error;
    if (seeds.length > 1) {
      const halves: WholeRuns[] = [];
      for (const half of inBatches(seeds, Math.ceil(seeds.length / 2)))
        halves.push(...(await storePages(db, analyst, half)));
      return halves;
    }
    log.warn({ traceId: seeds[0] }, "A run that cannot be analysed keeps its numbers, but no page");
  }
  return [runs];
}

/**
 * Stores what outlives the content of these traces' runs: their pages, and slices that no later analysis can replace.
 * Returns the runs, whose chunks and older slices can then be swept.
 */
export async function keepVerdicts(db: Database, analyst: Analyst, traceIds: readonly string[]): Promise<WholeRuns[]> {
  const kept = await storePages(db, analyst, traceIds);
  for (const keys of inBatches(kept.flatMap(({ traces, links }) => [...traces, ...links]))) {
    await db.run(
      sql`INSERT INTO slices SELECT * REPLACE (${FROZEN} AS version, ${SLICE_WITHOUT_CONTENT})
        FROM (SELECT * FROM slices FINAL WHERE run_key IN (${ids(keys)}) AND version < ${FROZEN})`,
      "upkeep",
    );
  }
  return kept;
}
