import { DEFAULT_WORKSPACE } from "@toolglass/core/api/access";
import { DAY } from "@toolglass/core/durations";
import { Alerter } from "./alerts/alerter.ts";
import { Analyser } from "./analyze/analyser.ts";
import { adoptAbandoned, Checkpoint } from "./analyze/checkpoint.ts";
import { RecentTraces } from "./analyze/recent-traces.ts";
import { RunTasks } from "./analyze/run-tasks.ts";
import { Scheduler } from "./analyze/scheduler.ts";
import { SetAside } from "./analyze/set-aside.ts";
import { Background } from "./base/background.ts";
import { Refusal } from "./base/refusal.ts";
import { Rest } from "./base/rest.ts";
import type { Settings } from "./base/settings.ts";
import type { Commons } from "./commons.ts";
import { type Config, rulesOf } from "./config.ts";
import { Ingest } from "./ingest/ingest.ts";
import { StoredContent } from "./ingest/stored-content.ts";
import { Cube } from "./query/cube.ts";
import { HourIndex } from "./query/hour-index.ts";
import { Triage } from "./query/problems/triage.ts";
import { Roller } from "./query/roller.ts";
import { RunReader } from "./query/runs/reader.ts";
import { RunSearch } from "./query/runs/search.ts";
import { SessionReader } from "./query/sessions/reader.ts";
import { createViews } from "./query/sql/views.ts";
import { fingerprintOf } from "./reanalysis/fingerprint.ts";
import { Reanalyser } from "./reanalysis/reanalysis.ts";
import { Mender } from "./repair/mender.ts";
import { Retention, shortestLifeMs } from "./retention/retention.ts";
import { Sweeper } from "./retention/sweeper.ts";
import { AuditLog } from "./store/audit-log.ts";
import { checkReadable, type Database } from "./store/database.ts";
import type { DiskRoom } from "./store/disk-room.ts";
import { Epochs } from "./store/epochs.ts";
import { Generations } from "./store/generations.ts";
import { Roster } from "./store/roster.ts";
import { Tombstones } from "./store/tombstones.ts";
import { Unused } from "./store/unused.ts";

const SECOND = 1000;

/** Under load, rollups get about a fortieth of the time. Answers are right without them, only slower. */
const ROLLUP_REST_UNDER_LOAD = 40;
const LOADED_RUNS = 1000;
const DRAIN_MS = 8000;

/** The parts of one workspace, wired together. */
export class Collector {
  readonly startedAt = Date.now();
  readonly recent: RecentTraces;
  readonly auditLog: AuditLog;
  readonly hourIndex: HourIndex;
  readonly cube: Cube;
  readonly runSearch: RunSearch;
  readonly runs: RunReader;
  readonly sessions: SessionReader;
  readonly setAside: SetAside;
  readonly analyser: Analyser;
  readonly scheduler: Scheduler;
  readonly reanalyser: Reanalyser;
  readonly ingest: Ingest;
  readonly tombstones: Tombstones;
  readonly sweeper: Sweeper;
  readonly room: DiskRoom;
  readonly unused: Unused;
  readonly mender: Mender;
  readonly triage: Triage;
  readonly alerter: Alerter;
  readonly #roster: Roster;
  readonly #checkpoint: Checkpoint;
  readonly #rest = new Rest(() => this.db.workspace === DEFAULT_WORKSPACE || this.pending > 0);
  readonly #background = new Background((signal) => this.#rest.take(signal));
  /** It never rests, since silence is a reason for an alert too. */
  readonly #alerting = new Background();
  #hasRecovered = false;

  constructor(
    readonly db: Database,
    private readonly commons: Commons,
    settings: Settings,
    readonly config: Config,
  ) {
    const { threads, bodies, caches, awaitingInsert, awaitingAnalysis } = commons;
    this.recent = new RecentTraces(commons.storedIds);
    this.auditLog = new AuditLog(db);
    this.setAside = new SetAside(db);
    const analysis = new RunTasks(db, threads.analyze, "analyze", this.setAside, this.recent);
    const viewing = new RunTasks(db, threads.read, "read", this.setAside);
    this.hourIndex = new HourIndex(db);
    this.cube = new Cube(db, this.hourIndex);
    this.triage = new Triage(db, this.cube);
    this.runSearch = new RunSearch(db, this.hourIndex);
    this.runs = new RunReader(db, viewing, (traceIds) => this.reanalyser.renew(traceIds));
    this.sessions = new SessionReader(db, viewing, this.runs);
    this.tombstones = new Tombstones(db);
    const epochs = new Epochs(db, fingerprintOf(rulesOf(config)));
    const generations = new Generations(db);
    const roster = new Roster(db, epochs.rules);
    this.#roster = roster;
    this.room = commons.room;
    this.unused = new Unused(db, generations);
    this.mender = new Mender({
      db,
      roster,
      onChanged: async () => {
        this.hourIndex.changed();
        await this.recent.load(db);
        await generations.begin();
        await this.reanalyser.rebuild();
      },
    });
    const { tombstones, hourIndex, recent, unused, room, mender, setAside, triage } = this;
    this.sweeper = new Sweeper({
      db,
      tombstones,
      hourIndex,
      recent,
      unused,
      room,
      mender,
      placeAgain: (sessions) => this.analyser.placeAgain(sessions),
      onSwept: () => this.alerter.forgetRemoved(),
    });
    this.analyser = new Analyser(
      db,
      epochs,
      generations,
      analysis,
      this.setAside,
      () => this.hourIndex.changed(),
      (traceIds) => this.sweeper.catchStragglers(traceIds),
    );
    this.scheduler = new Scheduler(
      this.analyser,
      () => bodies.isReading || this.#checkpoint.isStoring,
      awaitingAnalysis,
    );
    this.reanalyser = new Reanalyser({
      db,
      epochs,
      roster,
      analyser: this.analyser,
      setAside,
      hourIndex,
      unused,
      triage,
    });
    this.#checkpoint = new Checkpoint(db, this.scheduler);
    this.ingest = new Ingest({
      db,
      checkpoint: this.#checkpoint,
      scheduler: this.scheduler,
      recent: this.recent,
      content: new StoredContent(shortestLifeMs(config.retention) / 2),
      tombstones,
      generations,
      room,
      caches,
      awaitingInsert,
      isReading: () => bodies.isReading,
    });
    const { cube, runSearch, runs, startedAt } = this;
    const watched = {
      db,
      cube,
      triage,
      runSearch,
      runs,
      startedAt,
      isBehind: () => this.scheduler.isBehind,
      isReanalysing: async () => (await this.reanalyser.progress()).running,
    };
    this.alerter = new Alerter(config.alerts, watched, settings, this.#alerting);
  }

  /** Runs with acknowledged spans that are not in the answers yet, by today's rules. It is at least 1 until storage has been searched. */
  get pending(): number {
    return this.scheduler.backlog.size + Math.max(this.reanalyser.left, Number(!this.#hasRecovered));
  }

  async checkReady(): Promise<void> {
    this.scheduler.refuseIfFull();
    await checkReadable(this.db);
    await this.room.check();
    await this.room.refuseIfFull();
    const loss = (await this.mender.damage()).find(({ isLoss }) => isLoss);
    if (loss) throw new Refusal("storage", `${loss.message} Run \`toolglass repair\`.`);
  }

  /** Returns once all that any collector has acknowledged so far is in the answers. */
  async catchUp(): Promise<void> {
    const now = Date.now();
    await adoptAbandoned(this.db, this.#checkpoint.id, this.analyser, true);
    await this.scheduler.until(() => this.scheduler.backlog.earliest().since > now);
  }

  /** Call at each request. */
  wake(): void {
    this.#rest.wake();
  }

  start(): void {
    const roller = new Roller(this.db, this.hourIndex);
    this.#background.every("Recovery", SECOND, async () => {
      await this.mender.lookOnce();
      if (!this.#hasRecovered) await this.recent.load(this.db);
      await adoptAbandoned(this.db, this.#checkpoint.id, this.analyser, !this.#hasRecovered);
      this.#hasRecovered = true;
      return 20 * SECOND;
    });
    this.alerter.start();
    if (!this.db.isExclusive)
      this.#background.every("Creating the SQL views", 60 * SECOND, () => createViews(this.db).then(() => DAY));
    this.#background.every("Erasing", 15 * SECOND, () => this.sweeper.finish());
    this.#startUpkeep();
    this.#startRetention();
    this.#background.every("Saving progress", SECOND, () => this.#checkpoint.save());
    this.#background.every("Rolling up", SECOND, async () => {
      const began = Date.now();
      const hasMore = await roller.pass();
      const { backlog } = this.scheduler;
      const rest = backlog.size > LOADED_RUNS ? Date.now() + ROLLUP_REST_UNDER_LOAD * (Date.now() - began) : 0;
      await this.scheduler.until(() => backlog.size === 0 || Date.now() > rest, this.#background.signal);
      return hasMore ? 0 : 2 * SECOND;
    });
  }

  #startUpkeep(): void {
    const background = this.#background;
    background.every("Meeting other collectors", 2 * SECOND, () => this.#roster.refresh());
    background.every("Looking for damage", 5 * SECOND, () => this.mender.watch());
    background.every("Reanalysis", 5 * SECOND, async () => {
      await this.scheduler.until(() => !this.scheduler.isBehind, background.signal);
      return (await this.reanalyser.step()) ? 0 : SECOND / 2;
    });
  }

  #startRetention(): void {
    const { db, config } = this;
    if (!config.retention.days && !config.retention.contentDays) return;
    const tasks = new RunTasks(db, this.commons.threads.upkeep, "upkeep", this.setAside);
    const retention = new Retention(db, config.retention, this.sweeper, tasks);
    this.#background.every("Retention", 60 * SECOND, async () => {
      await this.catchUp();
      return this.commons.retentionPasses.take(() => retention.keep(() => this.#background.signal.aborted));
    });
  }

  /** Call once no request is left. What cannot be analysed in time is found again at the next start. */
  async stop(): Promise<void> {
    const stopped = Promise.all([this.#background.stop(), this.#alerting.stop()]);
    await this.scheduler.until(() => this.scheduler.backlog.size === 0, AbortSignal.timeout(DRAIN_MS)).catch(() => {});
    await this.#checkpoint.close().catch(() => {});
    await stopped;
    await this.#roster.leave().catch(() => {});
    await this.alerter.stop().catch(() => {});
  }
}
