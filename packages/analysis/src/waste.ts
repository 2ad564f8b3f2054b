import { isFailure } from "./attempts.ts";
import type { ModelCall, ToolCall } from "./run.ts";

const failed = (call: ModelCall) =>
  call.outcome !== "ok" || (call.attempt !== undefined && isFailure(call.attempt.outcome));

/** A reply's cost is split evenly between the tool calls that it proposed. */
export function costOfProposing(call: ToolCall): number {
  const { turn } = call;
  const isItsOwn = turn && (call.proposer || !turn.fact.reply);
  return isItsOwn ? (turn.costUsd ?? 0) / Math.max(1, turn.calls.length) : 0;
}

function costOfCallsThat(call: ModelCall, counts: (call: ToolCall) => boolean): number {
  let cost = 0;
  for (const toolCall of call.calls) if (counts(toolCall)) cost += costOfProposing(toolCall);
  return cost;
}

const isFailed = (call: ToolCall) => call.failed;
const isWorkingRetry = (call: ToolCall) => call.retryOf !== undefined && !call.failed;

/** What was paid for a reply that failed, or for its tool calls that did. */
export const wastedCost = (call: ModelCall): number =>
  failed(call) ? (call.costUsd ?? 0) : costOfCallsThat(call, isFailed);

/** What was paid for a retry that did not fail in its turn. It never overlaps `wastedCost`. */
export function retryCost(call: ModelCall): number {
  if (failed(call)) return 0;
  return call.retry ? (call.costUsd ?? 0) - wastedCost(call) : costOfCallsThat(call, isWorkingRetry);
}
