import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "@toolglass/core/group-by";
import type { RecentTraces } from "../analyze/recent-traces.ts";
import { log } from "../base/log.ts";
import { Turns } from "../base/turns.ts";
import type { HourIndex } from "../query/hour-index.ts";
import type { Mender } from "../repair/mender.ts";
import type { Database } from "../store/database.ts";
import type { DiskRoom } from "../store/disk-room.ts";
import { RUNS_A_SWEEP } from "../store/doomed.ts";
import { oldPartsGone } from "../store/erase.ts";
import {
  countDeletions,
  eraseRuns,
  type Fate,
  insertOrder,
  readOrders,
  removeOrders,
  runsOfOrders,
  type WholeRuns,
} from "../store/sweeps.ts";
import { type Tombstones, TRUSTED_MS } from "../store/tombstones.ts";
import type { Unused } from "../store/unused.ts";
import { renewRollups } from "./renew-rollups.ts";

/** After this, a sweep is presumed to have lost the collector that ordered it. */
const ABANDONED_MS = 60_000;

interface Parts {
  db: Database;
  tombstones: Tombstones;
  hourIndex: HourIndex;
  recent: RecentTraces;
  unused: Unused;
  room: DiskRoom;
  mender: Mender;
  placeAgain(sessions: readonly string[]): Promise<void>;
  /** Erases what else names the runs. The order stands until it has returned. */
  onSwept(): Promise<void>;
}

/** Removes runs from disk. An order is stored before it is carried out, so any collector can finish it. */
export class Sweeper {
  readonly #own = new Set<number>();
  readonly #turns = new Turns();

  constructor(private readonly parts: Parts) {}

  /** Once this returns, the runs will go, whatever happens to this process. */
  async order(fate: Fate, runs: WholeRuns): Promise<void> {
    if (runs.traces.length === 0) return;
    const { db, recent, room } = this.parts;
    for (const traceId of runs.traces) recent.forget(traceId);
    this.#own.add(await room.lend(() => insertOrder(db, fate, runs)));
  }

  /**
   * Call after writing rows for these traces. A sweep writes its tombstones before it erases, so rows that were on their
   * way in are either erased by it or found here.
   */
  async catchStragglers(traceIds: () => Iterable<string>): Promise<void> {
    const closed = await this.parts.tombstones.among(traceIds, "analyze");
    if (closed.size === 0) return;
    for (const [closure, entries] of groupBy([...closed], ([, closure]) => closure))
      await this.order(closure, { traces: entries.map(([id]) => id), links: [] });
    this.hurry();
  }

  /** The deletions, by any collector, that are not finished. None is while a restore keeps its schemas from going. */
  async pendingDeletions(): Promise<number> {
    return (await countDeletions(this.parts.db)) || Number(await this.parts.unused.isOwed());
  }

  /** Carries out this collector's orders, and abandoned ones. */
  finish(): Promise<void> {
    return this.#turns.take(async () => {
      while (await this.#sweepNext());
      await this.parts.unused.eraseIfOwed();
    });
  }

  /** `finish`, in the background. */
  hurry(): void {
    this.finish().catch((error: Error) =>
      log.warn({ reason: error.message }, "Erasing failed and will be tried again"),
    );
  }

  /** Orders of one fate share a sweep, since its cost hardly depends on how many runs it names. */
  async #sweepNext(): Promise<boolean> {
    const { db, room, mender } = this.parts;
    const due = (await readOrders(db)).filter(
      ({ id, since }) => db.isExclusive || this.#own.has(id) || Date.now() - since > ABANDONED_MS,
    );
    const [first] = due;
    if (!first) return false;
    const together: number[] = [];
    let named = 0;
    for (const { id, fate, size } of due) {
      if (fate !== first.fate || named >= RUNS_A_SWEEP) continue;
      together.push(id);
      named += size;
    }
    await room.lend(() => mender.despiteDamage(() => this.#sweep(together, first.fate)));
    for (const id of together) this.#own.delete(id);
    return true;
  }

  async #sweep(orders: readonly number[], fate: Fate): Promise<void> {
    const { db, tombstones, hourIndex, unused, mender, placeAgain, onSwept } = this.parts;
    await mender.clearDetached();
    const runs = await runsOfOrders(db, orders);
    if (fate !== "aged") await tombstones.write(runs.traces, fate);
    const heardByAll = sleep(db.isExclusive ? 0 : TRUSTED_MS);
    const { hours, sessions } = await eraseRuns(db, orders, fate, runs);
    await placeAgain(sessions);
    await renewRollups(db, hourIndex, hours);
    await unused.erase();
    await onSwept();
    await Promise.all([oldPartsGone(db), heardByAll]);
    await removeOrders(db, orders);
  }
}
