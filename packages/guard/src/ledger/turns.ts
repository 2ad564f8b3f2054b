import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

/** A lock that its holder has not touched for this long was left by a crash. */
const STALE_MS = 15_000;
/** Its holder may only be blocked, and would still write. Not for ever, since a dead one's process id can be reused. */
const STALE_WHILE_ALIVE_MS = 10 * 60_000;
const PATIENCE_MS = 2 * STALE_MS;
const POLL_MS = 50;

export interface Turn {
  /** Set when another process has taken the lock for stale. */
  lost?: Error;
  isWanted(): boolean;
  end(): Promise<void>;
}

/** Our own id was an earlier process's, as after a container's restart. */
async function namesLiveProcess(file: string): Promise<boolean> {
  try {
    const id = Number(await readFile(file, "utf8"));
    return id > 0 && id !== process.pid && process.kill(id, 0);
  } catch {
    return false;
  }
}

/** Locks a folder between processes. A waiter leaves a mark, so that a busy holder can give way. */
export async function takeTurn(folder: string): Promise<Turn> {
  const { default: lockfile } = await import("proper-lockfile");
  const mark = `${folder}.wanted`;
  const holder = `${folder}.holder`;
  const isWanted = () => existsSync(mark);
  const state: Pick<Turn, "lost"> = {};
  const onCompromised = (error: Error) => {
    state.lost = error;
  };

  // Whoever is waiting already goes first.
  if (isWanted()) await sleep(3 * POLL_MS);
  for (const giveUp = performance.now() + PATIENCE_MS; performance.now() < giveUp; await sleep(POLL_MS)) {
    try {
      const stale = (await namesLiveProcess(holder)) ? STALE_WHILE_ALIVE_MS : STALE_MS;
      const end = await lockfile.lock(folder, { stale, update: 1000, onCompromised });
      await writeFile(holder, String(process.pid)).catch(async (error) => {
        await end();
        throw error;
      });
      await rm(mark, { force: true });
      return Object.assign(state, { isWanted, end });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      await writeFile(mark, "");
    }
  }
  throw new Error(`Another process holds the ledger in ${folder}. Busy processes need postgresLedger()`);
}
