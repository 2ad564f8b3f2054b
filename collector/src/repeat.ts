import { setTimeout as sleep } from "node:timers/promises";
import { log } from "./log.ts";

/** Runs `work` at once, and again after each pause, until `signal` aborts. `work` may return its own next pause. */
export async function repeat(
  name: string,
  pauseMs: number,
  signal: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  while (!signal.aborted) {
    const result = await work().catch((error: Error) => {
      if (!signal.aborted) log.warn({ reason: error.message }, `${name} failed and will be tried again`);
    });
    await sleep(typeof result === "number" ? result : pauseMs, undefined, { signal }).catch(() => {});
  }
}
