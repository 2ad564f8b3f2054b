import type { RunDetail } from "@toolglass/core/api/runs";
import { type NextInput, nextIn } from "./next.ts";
import { outlineOf } from "./outline.ts";
import { type PartInput, partOf } from "./part.ts";

/** With what the pages that version 0.1.0 kept lack. */
export function whole(kept: RunDetail): RunDetail {
  if (kept.gaps) return kept;
  const turns = kept.turns.map((turn) => ({ ...turn, rescued: kept.status === "recovered", agent: null }));
  const toolCalls = kept.toolCalls.map((call) => ({
    ...call,
    version: call.fingerprint,
    checked: call.fingerprint !== null,
    agent: null,
  }));
  return { ...kept, scores: [], isRun: true, gaps: [], gapDetails: [], agents: [], finalReply: null, turns, toolCalls };
}

/** The tasks that can still be answered from the page that is kept once a run's content has expired. */
export const EXPIRED_VIEWS: Record<string, ((input: never, kept: RunDetail) => unknown) | undefined> = {
  detail: (_, kept) => whole(kept),
  part: (input: PartInput, kept) => partOf(outlineOf(whole(kept)), input),
  next: (input: NextInput, kept) => nextIn(outlineOf(whole(kept)), input),
};
