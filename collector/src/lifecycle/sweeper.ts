import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "@toolglass/core/group-by";
import { log } from "../log.ts";
import { Output } from "../otlp/cursor.ts";
import type { Catalog } from "../queries/catalog.ts";
import type { RecentTraces } from "../settle/recent-traces.ts";
import { type Database, insertRows, select } from "../store/database.ts";
import { FROZEN } from "../store/slice-format.ts";
import { raw, sql } from "../store/sql.ts";
import { erase, hoursOf, oldPartsGone, renewRollups } from "./erase.ts";
import { type Closure, type Tombstones, TRUSTED_MS } from "./tombstones.ts";
import type { WholeRuns } from "./whole-runs.ts";

/** Runs that have aged out go like deleted ones, but leave no tombstone. */
export type Fate = Closure | "aged";

/** A sweep names at most about this many runs, which bounds its memory. */
export const RUNS_A_SWEEP = 200_000;

/** After this, a sweep is presumed to have lost the collector that ordered it. */
const ABANDONED_MS = 60_000;

const member = (column: string, id: number) => sql`SELECT arrayJoin(${raw(column)}) FROM sweeps WHERE id = ${id}`;

/** Removes runs from disk. An order is stored first and every step can be repeated, so any collector can finish it. */
export class Sweeper {
  readonly #own = new Set<number>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly db: Database,
    private readonly tombstones: Tombstones,
    private readonly catalog: Catalog,
    private readonly recent: RecentTraces,
  ) {}

  /** Once this returns, the runs will go, whatever happens to this process. */
  async order(fate: Fate, { traces, links }: WholeRuns): Promise<void> {
    if (traces.length === 0) return;
    const id = randomInt(2 ** 48 - 1);
    const row = new Output().uint64(id).uint64(Date.now()).text(fate);
    for (const list of [traces, links]) row.varint(list.length).copy(Buffer.from(list.join(""), "hex"));
    for (const traceId of traces) this.recent.forget(traceId);
    const columns = "id, ordered, fate, traces, links";
    await this.db.insert({ table: "sweeps", columns, format: "RowBinary", data: [row.written()] }, "settle");
    this.#own.add(id);
  }

  /**
   * Call after writing rows for these traces. A sweep writes its tombstones before it erases, so rows that were on their
   * way in are either erased by it or found here.
   */
  async catchStragglers(traceIds: () => Iterable<string>): Promise<void> {
    const closed = await this.tombstones.among(traceIds, "settle");
    if (closed.size === 0) return;
    for (const [closure, entries] of groupBy([...closed], ([, closure]) => closure))
      await this.order(closure, { traces: entries.map(([id]) => id), links: [] });
    this.hurry();
  }

  /** The deletions, by any collector, that are not finished. */
  async pendingDeletions(): Promise<number> {
    return (await select(this.db, sql`SELECT DISTINCT id FROM sweeps WHERE fate = 'deleted'`)).length;
  }

  /** Carries out this collector's orders, and abandoned ones. */
  finish(): Promise<void> {
    const finished = this.#last.then(async () => {
      const query = sql`SELECT id, fate, min(ordered) AS since FROM sweeps GROUP BY id, fate ORDER BY since`;
      for (const { id, fate, since } of await select<{ id: number; fate: Fate; since: number }>(
        this.db,
        query,
        "upkeep",
      ))
        if (this.db.isExclusive || this.#own.has(id) || Date.now() - since > ABANDONED_MS) await this.#sweep(id, fate);
    });
    this.#last = finished.catch(() => {});
    return finished;
  }

  /** `finish`, in the background. */
  hurry(): void {
    this.finish().catch((error: Error) =>
      log.warn({ reason: error.message }, "Erasing failed and will be tried again"),
    );
  }

  async #sweep(id: number, fate: Fate): Promise<void> {
    const { db } = this;
    const [traces, keys] = [member("traces", id), member("arrayConcat(traces, links)", id)];
    if (fate !== "aged") {
      this.tombstones.expect();
      await db.run(sql`INSERT INTO tombstones (trace_id, closure) SELECT *, ${fate} FROM (${traces})`, "upkeep");
    }
    const heardByAll = sleep(db.isExclusive ? 0 : TRUSTED_MS);
    await erase(db, "spans", sql`trace_id IN (${traces})`);

    // The hours are stored before the slices go, since nothing else would name them after a crash.
    const hours = await hoursOf(db, sql`slices WHERE run_key GLOBAL IN (${keys}) OR trace_id GLOBAL IN (${traces})`);
    await insertRows(db, "sweeps", [{ id, ordered: Date.now(), fate, hours }], "upkeep");
    const isUnwanted = fate === "expired" ? sql`version < ${FROZEN}` : sql`1`;
    await erase(db, "slices", sql`${isUnwanted} AND (run_key IN (${keys}) OR trace_id IN (${traces}))`);
    const everHeld = await select<{ hour: number }>(
      db,
      sql`SELECT DISTINCT arrayJoin(hours) AS hour FROM sweeps WHERE id = ${id}`,
      "upkeep",
    );
    await renewRollups(
      db,
      this.catalog,
      everHeld.map(({ hour }) => hour),
    );

    if (fate !== "expired") {
      await erase(db, "expired_runs", sql`trace_id IN (${traces})`);
      await erase(db, "links", sql`toFixedString(unhex(source), 16) IN (${keys})`);
      await erase(db, "tombstones", sql`closure = 'expired' AND trace_id IN (${traces})`);
    }
    await Promise.all([oldPartsGone(db), heardByAll]);
    await erase(db, "sweeps", sql`id = ${id}`);
    this.#own.delete(id);
  }
}
