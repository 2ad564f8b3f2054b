import { setTimeout as sleep } from "node:timers/promises";
import { ApiError } from "@toolglass/core/api/client";
import { MAX_LIMIT } from "@toolglass/core/api/route";
import { type RunSummary, runsRoute } from "@toolglass/core/api/runs";
import { connect } from "../connection.ts";
import { type ScopeOptions, scopeOf } from "../options.ts";
import { print, safeJson, warn } from "../terminal/print.ts";
import { runLine } from "../views/runs.ts";

const POLL_MS = 1000;
/** Exporters batch and retry, and clocks differ, so a run can arrive well away from its own time. */
const MARGIN_MS = 5 * 60_000;
const BACKLOG = 10;

/** A late span can change a run's status, which is news again. */
const keyOf = (run: RunSummary) => run.traceId + run.status;

export async function tail(options: ScopeOptions): Promise<never> {
  const client = connect();
  let seen: Set<string> | undefined;
  let lastPoll = Date.now();
  let isDown = false;

  async function poll() {
    const now = Date.now();
    const range = { since: lastPoll - MARGIN_MS, until: now + MARGIN_MS, limit: MAX_LIMIT };
    const { runs, cursor } = await client.call(runsRoute, scopeOf({ ...options, ...range }));
    const ended = runs.filter((run) => !run.inProgress).reverse();
    const fresh = seen ? ended.filter((run) => !seen?.has(keyOf(run))) : ended.slice(-BACKLOG);
    if (!seen) warn({ text: "Waiting for runs. Ctrl-C stops.", tone: "dim" });
    else if (cursor && fresh.length === ended.length) warn("Runs arrive too fast to list them all. Add a filter.");
    if (options.json) for (const run of fresh) process.stdout.write(`${safeJson(run)}\n`);
    else print(fresh.map(runLine));
    [seen, lastPoll, isDown] = [new Set(ended.map(keyOf)), now, false];
  }

  for (; ; await sleep(POLL_MS)) {
    await poll().catch((error: Error) => {
      if (!seen || (error instanceof ApiError && error.status < 500)) throw error;
      if (!isDown) warn(`${error.message}. Still trying.`);
      isDown = true;
    });
  }
}
