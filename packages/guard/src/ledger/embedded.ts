import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Ledger } from "./ledger.ts";
import { postgresLedger, type Queryable } from "./postgres.ts";
import { takeTurn } from "./turns.ts";

const IDLE_MS = 1000;
/** Opening is slow, so a process keeps its turn this long even if another waits. */
const LEAST_TURN_MS = 200;

interface Session extends Queryable {
  shouldGiveWay(): boolean;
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
      let shouldClose = true;
      try {
        session ??= closed.then(open);
        const opened = await session;
        const answer = await opened.query(sql, parameters);
        shouldClose = opened.shouldGiveWay();
        return answer;
      } finally {
        busy--;
        if (busy === 0 && shouldClose) close();
        else if (busy === 0) idle = setTimeout(close, IDLE_MS);
      }
    },
  };
}

async function openSession(folder: string): Promise<Session> {
  const { PGlite } = await import("@electric-sql/pglite");
  const data = join(folder, "data");
  if (!existsSync(data)) await createWhole(folder, data, async (path) => (await PGlite.create(path)).close());

  // PGlite takes no lock of its own, and two writers corrupt it.
  const turn = await takeTurn(data);
  const database = await PGlite.create(data).catch(async (error) => {
    await turn.end();
    throw error;
  });
  const openedAt = performance.now();
  return {
    query: (sql, parameters) => (turn.lost ? Promise.reject(turn.lost) : database.query(sql, parameters)),
    shouldGiveWay: () => performance.now() - openedAt > LEAST_TURN_MS && turn.isWanted(),
    close: () => database.close().finally(turn.end),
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
