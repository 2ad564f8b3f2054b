import type { Client } from "@toolglass/core/api/client";
import { type InputOf, MAX_LIMIT } from "@toolglass/core/api/route";
import { type RunSummary, runsRoute } from "@toolglass/core/api/runs";

/** Runs, newest first, through as many pages as `limit` needs. With no limit, all of them. */
export async function* findRuns(client: Client, search: InputOf<typeof runsRoute>): AsyncIterable<RunSummary> {
  // A range that ends "now" would slide between pages.
  const to = search.to ?? new Date().toISOString();
  let left = search.limit ?? Number.POSITIVE_INFINITY;
  let cursor: string | undefined;
  do {
    const page = await client.call(runsRoute, { ...search, to, cursor, limit: Math.min(left, MAX_LIMIT) });
    yield* page.runs;
    left -= page.runs.length;
    cursor = page.cursor ?? undefined;
  } while (cursor && left > 0);
}

/** A trace id as typed, or out of a dashboard link, a `traceparent` header or a UUID's spelling. */
export const traceIdOf = (typed: string): string =>
  /(?<![\da-f])[\da-f]{32}(?![\da-f])/i.exec(typed)?.[0] ??
  (/^[\da-f-]{36}$/i.test(typed.trim()) ? typed.trim().replaceAll("-", "") : typed.trim());
