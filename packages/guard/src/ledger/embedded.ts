import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Ledger } from "./ledger.ts";
import { postgresLedger, type Queryable } from "./postgres.ts";

const IDLE_MS = 1000;
/** A lock that its holder has not touched for this long was left by a crash. */
const STALE_LOCK_MS = 15_000;
const LOCK_RETRIES = { retries: 200, factor: 1, minTimeout: 100 };

interface Session extends Queryable {
  close(): Promise<void>;
}

const ledgers = new Map<string, Ledger>();

/** A ledger in PGlite, on disk. Processes of one machine may share the folder: they take turns. */
export function embeddedLedger(folder = process.env.TOOLGLASS_LEDGER_DIR || ".toolglass-ledger"): Ledger {
  const path = resolve(folder);
  const ledger = ledgers.get(path) ?? postgresLedger(openWhileBusy(() => openSession(path)));
  ledgers.set(path, ledger);
  return ledger;
}

/** An open PGlite keeps its process alive and every other process out, so it is closed when idle. */
function openWhileBusy(open: () => Promise<Session>): Queryable {
  let session: Promise<Session> | undefined;
  let closed: Promise<unknown> = Promise.resolve();
  let idle: NodeJS.Timeout | undefined;
  let busy = 0;

  function close() {
    // A failure to open has reached its callers, and the next session recovers from a failure to close.
    closed = session?.then((opened) => opened.close()).catch(() => {}) ?? closed;
    session = undefined;
  }

  return {
    async query(sql, parameters) {
      clearTimeout(idle);
      busy++;
      try {
        session ??= closed.then(open);
        return await (await session).query(sql, parameters);
      } catch (error) {
        if (busy === 1) close();
        throw error;
      } finally {
        if (--busy === 0) idle = setTimeout(close, IDLE_MS);
      }
    },
  };
}

async function openSession(folder: string): Promise<Session> {
  const { PGlite } = await import("@electric-sql/pglite");
  const { default: lockfile } = await import("proper-lockfile");
  const data = join(folder, "data");
  if (!existsSync(data)) await createWhole(folder, data, async (path) => (await PGlite.create(path)).close());

  // PGlite takes no lock of its own, and two writers corrupt it.
  let lockLost: Error | undefined;
  const onCompromised = (error: Error) => {
    lockLost = error;
  };
  const unlock = await lockfile
    .lock(data, { stale: STALE_LOCK_MS, update: 1000, retries: LOCK_RETRIES, onCompromised })
    .catch((cause) => {
      throw new Error(`Could not lock the ledger in ${folder}. Busy processes need postgresLedger()`, { cause });
    });
  const database = await PGlite.create(data).catch(async (error) => {
    await unlock();
    throw error;
  });
  return {
    query: (sql, parameters) => (lockLost ? Promise.reject(lockLost) : database.query(sql, parameters)),
    close: () => database.close().finally(unlock),
  };
}

/** Builds beside `data` and renames, so that a crash or a race never leaves half a database. */
async function createWhole(folder: string, data: string, build: (path: string) => Promise<void>) {
  const isNew = await mkdir(folder, { recursive: true, mode: 0o700 });
  if (isNew) await writeFile(join(folder, ".gitignore"), "*\n");
  const draft = await mkdtemp(join(folder, "new-"));
  try {
    await build(draft);
    await rename(draft, data);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    if (!existsSync(data)) throw error;
  }
}
