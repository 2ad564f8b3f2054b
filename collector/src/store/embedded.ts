import { chmodSync, mkdirSync, rmSync, statfsSync, statSync } from "node:fs";
import { open, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Session } from "chdb";
import { StartError } from "../base/start-error.ts";
import { Turns } from "../base/turns.ts";
import {
  type Database,
  databaseName,
  type Insert,
  LANE_SETTINGS,
  type Lane,
  SETTINGS,
  type Storage,
} from "./database.ts";
import { writeWhole } from "./files.ts";
import { isHeldByAnother } from "./folder-lock.ts";
import { Journal } from "./journal.ts";
import { raw, type Sql, sql } from "./sql.ts";
import { StorageError } from "./storage-error.ts";

/** A session runs one query at a time. */
const SESSIONS: Record<Lane, number> = { ingest: 2, analyze: 2, read: 3, upkeep: 1 };

const ROOM_TO_START = 4 * 2 ** 20;

class Pool {
  readonly #idle: Session[];
  readonly #turns: Turns;

  constructor(readonly sessions: readonly Session[]) {
    this.#idle = [...sessions];
    this.#turns = new Turns(sessions.length);
  }

  use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    return this.#turns.take(() => {
      const session = this.#idle.pop() as Session;
      return work(session).finally(() => this.#idle.push(session));
    });
  }
}

async function writeNew(path: string, data: readonly Buffer[]): Promise<void> {
  const file = await open(path, "w");
  await writeWhole(file, data).finally(() => file.close());
}

const failed = (error: unknown): never => {
  throw error instanceof StorageError ? error : new StorageError(error, { lane: "ingest" });
};

/** The sessions, which all workspaces share. */
class Engine implements Storage {
  /** The database that each session is in. */
  readonly #using = new Map<Session, string>();
  /** One for each workspace, however often it is opened: a second would insert what the first left once more. */
  readonly #journals = new Map<string, Journal>();
  #files = 0;
  #isClosed = false;

  constructor(
    private readonly pools: Record<Lane, Pool>,
    private readonly incoming: string,
    private readonly journalFolder: string,
    readonly reserveFile: string,
    private readonly drain: () => Promise<void>,
  ) {}

  async open(workspace: string): Promise<Database> {
    const database = databaseName("toolglass", workspace);
    await this.query("system", "analyze", "Null", () => `CREATE DATABASE IF NOT EXISTS ${database}`);
    const [withoutJournal, folder] = [new Embedded(this, workspace, database), join(this.journalFolder, workspace)];
    const journal = this.#journals.get(workspace) ?? (await Journal.open(withoutJournal, folder).catch(failed));
    this.#journals.set(workspace, journal);
    return new Embedded(this, workspace, database, journal);
  }

  /** `chdb` takes only text from memory, so binary rows pass through files that never need to reach the disk. */
  query(
    database: string,
    lane: Lane,
    format: string,
    textOf: (fileOf: (data: readonly Buffer[]) => string) => string,
  ): Promise<Buffer> {
    const files = new Map<string, readonly Buffer[]>();
    const text = textOf((data) => {
      const path = join(this.incoming, String(this.#files++));
      files.set(path, data);
      return path;
    });
    return this.pools[lane].use(async (session) => {
      const ask = (statement: string) => {
        if (this.#isClosed) throw new Error("the collector is stopping");
        return session.queryAsync(statement, { format });
      };
      try {
        for (const [path, data] of files) await writeNew(path, data);
        if (this.#using.get(session) !== database) {
          this.#using.delete(session);
          await ask(`USE ${database}`);
          this.#using.set(session, database);
        }
        const bytes = (await ask(text)).bytes();
        return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
      } catch (error) {
        // `chdb` keeps what a failed query had written, and would put it before the session's next answer.
        if (!this.#isClosed) await session.queryAsync("SELECT 1", { format: "CSV" }).catch(() => {});
        throw new StorageError(error, { lane });
      } finally {
        for (const path of files.keys()) await rm(path, { force: true });
      }
    });
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#journals.values(), (journal) => journal.close()));
    this.#isClosed = true;
    await this.drain();
    for (const { sessions } of Object.values(this.pools)) for (const session of sessions) session.close();
  }
}

/** Any use of the word but as a `Nested` column, an alias, the start of a text, or a table that is yet to be made. */
const MAY_USE_SPANS = /(?<!'|AS `?|EXISTS )\bspans\b(?!\.)/;

/** Spans that come in wait in a journal, which is emptied before any statement that may use them. */
class Embedded implements Database {
  readonly name = "embedded";
  readonly isExclusive = true;
  readonly cluster = undefined;
  readonly shards = [this];
  readonly reserveFile: string;

  constructor(
    private readonly engine: Engine,
    readonly workspace: string,
    private readonly database: string,
    readonly journal?: Journal,
  ) {
    this.reserveFile = engine.reserveFile;
  }

  async read(query: Sql, format: string, lane: Lane): Promise<Buffer> {
    if (MAY_USE_SPANS.test(query.text)) await this.journal?.empty().catch(failed);
    return this.engine.query(this.database, lane, format, (fileOf) =>
      query.bound((_, { structure, rows }) => sql`file(${fileOf([rows])}, RowBinary, ${structure})`.text),
    );
  }

  async run(statement: Sql, lane: Lane): Promise<void> {
    await this.read(statement, "Null", lane);
  }

  runOnEveryShard(statement: Sql): Promise<void> {
    return this.run(statement, "upkeep");
  }

  async insert(insert: Insert, lane: Lane): Promise<void> {
    const { table, columns, format, data } = insert;
    if (this.journal && table === "spans" && lane === "ingest") return this.journal.append(insert).catch(failed);
    const into = raw(`INSERT INTO ${table} (${columns})`);
    await this.engine.query(
      this.database,
      lane,
      "Null",
      (fileOf) => sql`${into} FROM INFILE ${fileOf(data)} FORMAT ${raw(format)}`.text,
    );
  }
}

async function loadEngine() {
  try {
    return await import("chdb");
  } catch (cause) {
    const message =
      "Embedded ClickHouse could not be loaded (it has no Windows build): set TOOLGLASS_CLICKHOUSE_URL to use a server.";
    throw new StartError(message, { cause });
  }
}

/** A shared folder such as /tmp, or another user's such as a volume, stays as it is: ours inside it is private anyway. */
function makePrivate(...folders: string[]): void {
  const STICKY = 0o1000;
  for (const folder of folders) {
    const { uid, mode } = statSync(folder);
    if (uid === process.getuid?.() && !(mode & STICKY)) chmodSync(folder, 0o700);
  }
}

export async function openEmbedded(dataDir: string): Promise<Storage> {
  const { Session, drainPending } = await loadEngine();
  const [store, incoming] = [resolve(dataDir, "clickhouse"), resolve(dataDir, "incoming")];
  const reserve = resolve(dataDir, "room-for-deleting");
  if (isHeldByAnother(store))
    throw new StartError(`Another Toolglass is using the data folder ${dataDir}: stop it, or set TOOLGLASS_DATA_DIR.`);
  const connect = (lane: Lane) => {
    const session = new Session(store);
    const settings = Object.entries({ ...SETTINGS, input_format_parallel_parsing: 0, ...LANE_SETTINGS[lane] });
    session.query(`SET ${settings.map(([name, value]) => `${name} = ${value}`).join(", ")}`);
    return session;
  };
  const poolOf = (lane: Lane) => new Pool(Array.from({ length: SESSIONS[lane] }, () => connect(lane)));
  try {
    mkdirSync(store, { recursive: true, mode: 0o700 });
    makePrivate(dataDir, store);
    const { bavail, bsize } = statfsSync(store);
    if (bavail * bsize < ROOM_TO_START) rmSync(reserve, { force: true });
    const pools = {
      ingest: poolOf("ingest"),
      analyze: poolOf("analyze"),
      read: poolOf("read"),
      upkeep: poolOf("upkeep"),
    };
    rmSync(incoming, { recursive: true, force: true });
    mkdirSync(incoming, { mode: 0o700 });
    return new Engine(pools, incoming, resolve(dataDir, "journal"), reserve, drainPending);
  } catch (cause) {
    throw new StartError(`Cannot open the data folder ${dataDir}: ${(cause as Error).message}`, { cause });
  }
}
