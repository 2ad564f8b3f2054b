import { setTimeout as sleep } from "node:timers/promises";
import type { Reanalysis } from "@toolglass/core/api/admin";
import { z } from "zod";
import type { Analyser } from "../analyze/analyser.ts";
import type { SetAside } from "../analyze/set-aside.ts";
import { log } from "../base/log.ts";
import type { HourIndex } from "../query/hour-index.ts";
import type { Triage } from "../query/problems/triage.ts";
import { renewRollups } from "../retention/renew-rollups.ts";
import type { Database } from "../store/database.ts";
import type { Epochs } from "../store/epochs.ts";
import type { Roster } from "../store/roster.ts";
import { eraseOlderEpochs } from "../store/slices.ts";
import { countTraces, tracePages } from "../store/spans.ts";
import { State } from "../store/state.ts";
import { isDamage, StorageError } from "../store/storage-error.ts";
import { eraseOlderTurns } from "../store/turns.ts";
import type { Unused } from "../store/unused.ts";

const POLL_MS = 200;

const place = z.object({
  epoch: z.number(),
  /** Traces are taken in the order of their ids. This is the last that is done. */
  after: z.string().optional(),
  done: z.number(),
  /** Absent until they are counted. */
  total: z.number().optional(),
  isFinished: z.boolean(),
  error: z.string().nullable(),
});
type Place = z.output<typeof place>;

interface Parts {
  db: Database;
  epochs: Epochs;
  roster: Roster;
  analyser: Analyser;
  setAside: SetAside;
  hourIndex: HourIndex;
  unused: Unused;
  triage: Triage;
}

/**
 * Analyses every stored run once in each epoch, and opens an epoch whenever the rules have changed. How far it has come
 * is stored, so every collector can tell, and the next one carries on. Until a run's turn comes, it keeps its old rows.
 */
export class Reanalyser {
  readonly #places: State<Place>;
  #left = 1;
  #after: string | undefined;
  /** Only a sole writer can know that nothing has changed since it finished. */
  #finishedEpoch: number | undefined;

  constructor(private readonly parts: Parts) {
    this.#places = new State(parts.db, "reanalysis", place);
  }

  /** About how many traces may still have rows from other rules. It is at least 1 until it is known that none has. */
  get left(): number {
    return this.#left;
  }

  async progress(): Promise<Reanalysis> {
    const { done, total = 0, isFinished, error } = await this.#place();
    return { running: !isFinished && !error, done, total, error };
  }

  /** Starts anew, unless a reanalysis is running. */
  async order(): Promise<Reanalysis> {
    if (!(await this.progress()).running) await this.#open(false);
    return this.progress();
  }

  /** Starts anew, after rows were lost or came back. */
  rebuild(): Promise<void> {
    return this.#open(true);
  }

  /** Returns once no stored run lacks its rows because of damage. */
  async rebuilt(): Promise<void> {
    while ((await this.parts.epochs.read()).rebuilds && (await this.progress()).running) await sleep(POLL_MS);
  }

  /** Takes a run out of turn, so that its row says what its page is about to. A page can be read when nothing can be written. */
  async renew(traceIds: readonly string[]): Promise<void> {
    if (this.#left === 0 || traceIds.every((id) => id <= (this.#after ?? ""))) return;
    await this.parts.analyser.analyse(traceIds).catch((error) => {
      if (!(error instanceof StorageError)) throw error;
    });
  }

  /** Does a bounded piece of what is due. Returns whether there is more. */
  async step(): Promise<boolean> {
    const { db, epochs, roster } = this.parts;
    if (db.isExclusive && this.#finishedEpoch === (await epochs.read()).number) return false;
    if (roster.isLeader && (await this.#isOutdated())) await this.#open(false);
    const at = await this.#place();
    this.#note(at);
    if (at.isFinished || !roster.isLeader) return false;
    try {
      await this.#places.set("current", await this.#advance(at));
    } catch (error) {
      // What may pass, or be mended, is only tried again.
      if (isDamage(error) || (error instanceof StorageError && !error.isPermanent)) throw error;
      if (!at.error) await this.#places.set("current", { ...at, error: (error as Error).message });
      throw error;
    }
    return true;
  }

  /** While collectors disagree, as in a rolling restart, another pass would be mixed again at once. */
  async #isOutdated(): Promise<boolean> {
    const { epochs, roster } = this.parts;
    const { rules, isMixed } = await epochs.read();
    return rules !== epochs.rules || (isMixed && roster.isAgreed);
  }

  async #open(rebuilds: boolean): Promise<void> {
    const { epochs, setAside, triage } = this.parts;
    const isStillRebuilding = (await epochs.read()).rebuilds && !(await this.#place()).isFinished;
    await triage.follow();
    await setAside.clear();
    await epochs.open(rebuilds || isStillRebuilding);
    this.#note(await this.#place());
  }

  async #place(): Promise<Place> {
    const { number: epoch } = await this.parts.epochs.read();
    const stored = (await this.#places.all("analyze")).get("current");
    return stored?.epoch === epoch ? stored : { epoch, done: 0, isFinished: false, error: null };
  }

  #note({ epoch, after, done, total = 0, isFinished }: Place): void {
    this.#left = isFinished ? 0 : Math.max(1, total - done);
    this.#after = after;
    if (isFinished) this.#finishedEpoch = epoch;
  }

  async #advance(at: Place): Promise<Place> {
    const { db, analyser, hourIndex, unused, triage } = this.parts;
    const total = at.total ?? (await countTraces(db));
    if (at.total === undefined && total > 0) {
      log.info({ traces: total }, "Analysing the stored runs again");
      return { ...at, total };
    }
    const { value: traceIds } = total > 0 ? await tracePages(db, "upkeep", { after: at.after }).next() : {};
    if (traceIds) {
      await analyser.analyse(traceIds);
      const done = at.done + traceIds.length;
      return { ...at, after: traceIds.at(-1), done, total: Math.max(total, done), error: null };
    }
    await renewRollups(db, hourIndex, await eraseOlderEpochs(db, at.epoch));
    await analyser.placeAgain(await eraseOlderTurns(db, at.epoch));
    await triage.follow();
    if (total > 0) await unused.erase();
    return { ...at, total: at.done, isFinished: true, error: null };
  }
}
