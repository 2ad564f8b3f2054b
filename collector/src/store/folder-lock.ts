import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

function mayBeHeld(store: string): boolean {
  try {
    const pid = Number(/^PID: (\d+)/.exec(readFileSync(join(store, "status"), "utf8"))?.[1]);
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/**
 * The engine locks its folder, but prints its own error to the terminal when it cannot. So when the process that last
 * held the folder may be alive (its id may also have been reused), a child tries the lock first.
 */
export function isHeldByAnother(store: string): boolean {
  if (!mayBeHeld(store)) return false;
  const engine = createRequire(import.meta.url).resolve("chdb");
  const attempt = "new (require(process.argv[1]).Session)(process.argv[2]).close()";
  return spawnSync(process.execPath, ["-e", attempt, engine, store]).stderr.includes("Cannot lock file");
}
