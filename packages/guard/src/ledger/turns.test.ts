import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { takeTurn } from "./turns.ts";

test("a holder whose event loop is blocked keeps its turn until it dies", async () => {
  const parent = mkdtempSync(join(tmpdir(), "turns-"));
  const folder = join(parent, "data");
  mkdirSync(folder);
  const script = `
    import { writeSync } from "node:fs";
    import { takeTurn } from "${new URL("turns.ts", import.meta.url)}";
    await takeTurn(process.argv[1]);
    writeSync(1, "held");
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);`;
  const holder = spawn(process.execPath, ["--import=tsx", "--input-type=module", "--eval", script, folder]);
  onTestFinished(() => {
    holder.kill("SIGKILL");
    rmSync(parent, { recursive: true });
  });
  await once(holder.stdout, "data");
  const aMinuteAgo = new Date(Date.now() - 60_000);
  utimesSync(`${folder}.lock`, aMinuteAgo, aMinuteAgo);

  const turn = takeTurn(folder);
  const waits = vi.waitUntil(() => existsSync(`${folder}.wanted`), 10_000).then(() => "waits");
  expect(await Promise.race([waits, turn.then(() => "took the turn")])).toBe("waits");

  holder.kill("SIGKILL");
  await (await turn).end();
});
