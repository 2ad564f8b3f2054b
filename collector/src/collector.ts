import { setMaxListeners } from "node:events";
import { Alerter } from "./alerts/alerter.ts";
import { type Config, rulesOf } from "./config.ts";
import { Retention } from "./lifecycle/retention.ts";
import { Sweeper } from "./lifecycle/sweeper.ts";
import { Tombstones } from "./lifecycle/tombstones.ts";
import { Triage } from "./problems/triage.ts";
import { Catalog } from "./queries/catalog.ts";
import { Cube } from "./queries/cube.ts";
import { Roller } from "./queries/roller.ts";
import { RunSearch } from "./queries/run-search.ts";
import { Bodies } from "./receive/body.ts";
import { Ingest } from "./receive/ingest.ts";
import { repeat } from "./repeat.ts";
import { RunReader } from "./runs/run-reader.ts";
import type { Settings } from "./settings.ts";
import { Reanalyser } from "./settle/reanalysis.ts";
import { RecentTraces } from "./settle/recent-traces.ts";
import { Settlement } from "./settle/settlement.ts";
import { Settler } from "./settle/settler.ts";
import { adoptUnsettled, Writer } from "./settle/writers.ts";
import type { Database } from "./store/database.ts";
import { readSharedValues } from "./store/spans.ts";
import { Analyst } from "./worker/analyst.ts";

const SECOND = 1000;

/** Under load, rollups get about a fortieth of the time. Answers are right without them, only slower. */
const ROLLUP_REST_UNDER_LOAD = 40;
const LOADED_RUNS = 1000;
const DRAIN_MS = 8000;

/** The parts of a running collector, wired together. */
export class Collector {
  readonly startedAt = Date.now();
  readonly bodies = new Bodies();
  readonly recent = new RecentTraces();
  readonly catalog: Catalog;
  readonly cube: Cube;
  readonly runSearch: RunSearch;
  readonly runs: RunReader;
  readonly settlement: Settlement;
  readonly settler: Settler;
  readonly reanalyser: Reanalyser;
  readonly ingest: Ingest;
  readonly tombstones: Tombstones;
  readonly sweeper: Sweeper;
  readonly triage: Triage;
  readonly alerter: Alerter;
  grpcPort: number | null = null;
  readonly #writer: Writer;
  readonly #analysts: [settling: Analyst, viewing: Analyst];
  readonly #stopping = new AbortController();
  readonly #loops: Promise<void>[] = [];
  #hasRecovered = false;

  constructor(
    readonly db: Database,
    readonly settings: Settings,
    readonly config: Config,
  ) {
    const rules = rulesOf(config);
    const settling = new Analyst(rules, (hashes) => readSharedValues(db, hashes, "settle"));
    const viewing = new Analyst(rules, (hashes) => readSharedValues(db, hashes, "read"));
    this.#analysts = [settling, viewing];
    this.catalog = new Catalog(db);
    this.cube = new Cube(db, this.catalog);
    this.runSearch = new RunSearch(db, this.catalog);
    this.runs = new RunReader(db, viewing);
    this.tombstones = new Tombstones(db);
    this.sweeper = new Sweeper(db, this.tombstones, this.catalog, this.recent);
    this.settlement = new Settlement(
      db,
      settling,
      this.recent,
      () => this.catalog.changed(),
      (traceIds) => this.sweeper.catchStragglers(traceIds),
    );
    this.settler = new Settler(this.settlement, () => this.bodies.isReading || this.#writer.isStoring);
    this.reanalyser = new Reanalyser(db, this.settlement, this.catalog);
    this.#writer = new Writer(db, this.settler);
    this.ingest = new Ingest(db, this.#writer, this.settler, this.recent, this.bodies, this.tombstones);
    this.triage = new Triage(db, this.cube);
    this.alerter = new Alerter(this);
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Runs with acknowledged spans that are not in the answers yet. It is at least 1 until storage has been searched for any. */
  get pending(): number {
    return this.settler.backlog.size + Number(!this.#hasRecovered);
  }

  get isStopping(): boolean {
    return this.#stopping.signal.aborted;
  }

  /** Returns once all that any collector has acknowledged so far is in the answers. */
  async catchUp(): Promise<void> {
    const now = Date.now();
    await adoptUnsettled(this.db, this.#writer.id, this.settlement, true);
    await this.settler.until(() => this.settler.backlog.earliest().since > now);
  }

  /** Runs `work` in the background until the collector stops. */
  every(name: string, pauseMs: number, work: () => Promise<unknown>): void {
    this.#loops.push(repeat(name, pauseMs, this.#stopping.signal, work));
  }

  start(): void {
    const roller = new Roller(this.db, this.catalog);
    for (const analyst of this.#analysts) analyst.start();
    this.every("Recovery", SECOND, async () => {
      if (!this.#hasRecovered) await this.recent.load(this.db);
      await adoptUnsettled(this.db, this.#writer.id, this.settlement, !this.#hasRecovered);
      this.#hasRecovered = true;
      return 20 * SECOND;
    });
    this.alerter.start();
    this.every("Erasing", 15 * SECOND, () => this.sweeper.finish());
    this.#startRetention();
    this.every("Saving progress", SECOND, () => this.#writer.checkpoint());
    this.every("Rolling up", SECOND, async () => {
      const began = Date.now();
      const hasMore = await roller.pass();
      const rest = this.pending > LOADED_RUNS ? Date.now() + ROLLUP_REST_UNDER_LOAD * (Date.now() - began) : 0;
      await this.settler.until(() => this.pending === 0 || Date.now() > rest, this.#stopping.signal);
      return hasMore ? 0 : 2 * SECOND;
    });
  }

  #startRetention(): void {
    const { db, config } = this;
    if (!config.retention.days && !config.retention.contentDays) return;
    const analyst = new Analyst(rulesOf(config), (hashes) => readSharedValues(db, hashes, "upkeep"));
    const retention = new Retention(db, config.retention, this.sweeper, analyst);
    this.every("Retention", 60 * SECOND, async () => {
      await this.catchUp();
      return retention.keep(() => this.isStopping);
    });
  }

  /** Call once no request is left. What cannot be settled in time is found again at the next start. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.settler.until(() => this.settler.backlog.size === 0, AbortSignal.timeout(DRAIN_MS)).catch(() => {});
    await this.#writer.close().catch(() => {});
    await Promise.all(this.#loops);
    await this.alerter.stop().catch(() => {});
    await Promise.all(this.#analysts.map((analyst) => analyst.stop()));
    await this.db.close();
  }
}
