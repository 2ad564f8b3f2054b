import { join } from "node:path";
import { problemsRoute } from "@toolglass/core/api/problems";
import { runRoute, runsRoute } from "@toolglass/core/api/runs";
import { overviewRoute } from "@toolglass/core/api/summaries";
import { ALL_TIME, type Toolglass } from "../../test/harness.ts";

export const FIXTURES = join(import.meta.dirname, "fixtures");

/** The answers that no later change of rules or prices should move. */
export async function lastingAnswersOf({ client }: Toolglass) {
  const { spans, runs: runCount, modelCalls, toolCalls, inputTokens } = await client.call(overviewRoute, ALL_TIME);
  const listed = (await client.call(runsRoute, ALL_TIME)).runs;
  const pages = await Promise.all(listed.map(({ traceId }) => client.call(runRoute, { traceId })));
  return {
    overview: { spans, runs: runCount, modelCalls, toolCalls, inputTokens },
    mutedProblems: (await client.call(problemsRoute, ALL_TIME)).states.muted,
    runs: pages.map(({ traceId, status, spanCount, contentExpired, toolCalls }) => ({
      traceId,
      status,
      spanCount,
      contentExpired,
      calls: toolCalls.map((call) => `${call.name} ${call.outcome} ${call.arguments}`).join("; "),
    })),
  };
}
