import { DAY } from "@toolglass/core/durations";
import { sum } from "@toolglass/core/sum";
import { Background } from "./base/background.ts";
import { log } from "./base/log.ts";
import { Refusal } from "./base/refusal.ts";
import type { Settings } from "./base/settings.ts";
import { Collector } from "./collector.ts";
import { type Commons, commonsOf } from "./commons.ts";
import { type Config, configIn, workspaceRulesOf } from "./config.ts";
import type { Database, Storage } from "./store/database.ts";
import { Directory } from "./store/directory.ts";
import { migrate } from "./store/migrate.ts";

const LOOK_MS = 5000;

/** The workspaces of one process. Each is handed its own database, and can reach no other. */
export class Workspaces {
  readonly directory: Directory;
  readonly commons: Commons;
  readonly default: Collector;
  readonly #opening = new Map<string, Promise<Collector>>();
  readonly #open = new Map<string, Collector>();
  readonly #background = new Background();
  /** Until all are open, any may hold spans that a kill left unanalysed. */
  #hasOpenedAll = false;

  constructor(
    private readonly storage: Storage,
    /** That of the workspace `default`. */
    db: Database,
    private readonly settings: Settings,
    private readonly config: Config,
  ) {
    this.directory = new Directory(db);
    this.commons = commonsOf(db, workspaceRulesOf(config));
    this.default = this.#add(db);
  }

  /** Runs that are not in the answers yet, in all workspaces. */
  get pending(): number {
    return sum([...this.#open.values()], ({ pending }) => pending) || Number(!this.#hasOpenedAll);
  }

  /** For a request. Makes the database if it is not there, so the name must have been checked. */
  async use(name: string): Promise<Collector> {
    const workspace = this.#open.get(name) ?? (await this.#opened(name));
    workspace.wake();
    return workspace;
  }

  /** Without waking it. */
  ifOpen(name: string): Collector | undefined {
    return this.#open.get(name);
  }

  #add(db: Database): Collector {
    const workspace = new Collector(db, this.commons, this.settings, configIn(this.config, db.workspace));
    this.#open.set(db.workspace, workspace);
    return workspace;
  }

  #opened(name: string): Promise<Collector> {
    const opening = this.#opening.get(name) ?? this.#start(name).finally(() => this.#opening.delete(name));
    this.#opening.set(name, opening);
    return opening;
  }

  async #start(name: string): Promise<Collector> {
    const db = await this.storage.open(name);
    await migrate(db);
    if (this.#background.signal.aborted) throw new Refusal("overloaded", "The collector is stopping");
    const workspace = this.#add(db);
    workspace.start();
    return workspace;
  }

  /** Also those that another collector has made, whose alerts and retention this one may have to take over. */
  async #openAll(): Promise<void> {
    const { workspaces } = await this.directory.read();
    for (const name of workspaces) {
      if (this.#open.has(name) || this.#background.signal.aborted) continue;
      await this.#opened(name).catch((error: Error) =>
        log.warn(
          { workspace: name, reason: error.message },
          "A workspace could not be opened, and will be tried again",
        ),
      );
    }
    if (this.#hasOpenedAll) return;
    this.#hasOpenedAll = workspaces.every((name) => this.#open.has(name));
    for (const name of Object.keys(this.config.workspaces))
      if (!workspaces.includes(name))
        log.warn({ workspace: name }, "The configuration names a workspace that is not there");
  }

  start(): void {
    const { threads, room } = this.commons;
    threads.analyze.start();
    this.default.start();
    this.#background.every("Opening workspaces", LOOK_MS, () => this.#openAll());
    this.#background.every("Measuring the disk", LOOK_MS, () => room.check());
    this.#background.every("Forgetting ended sessions", DAY, () => this.directory.forgetEndedSessions());
  }

  /** Call once no request is left. */
  async stop(): Promise<void> {
    await Promise.all([this.#background.stop(), ...Array.from(this.#open.values(), (workspace) => workspace.stop())]);
    await Promise.all(Object.values(this.commons.threads).map((thread) => thread.stop()));
    await this.storage.close();
  }
}
