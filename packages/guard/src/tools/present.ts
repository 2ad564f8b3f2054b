import { toJsonText } from "../json.ts";
import type { CallOutcome } from "./types.ts";

export interface Presentation {
  /** Changes what the model is told of a call. `standard` is what it would be told otherwise. */
  format?: (outcome: CallOutcome, standard: unknown) => unknown;
}

const NOTES = {
  executed: undefined,
  replayed: "This was already done, and was not done again. The result is the earlier one",
  fallback: "The tool failed. The result is from its fallback",
  stale: "The tool failed. The result is an earlier one, and may be out of date",
};

function standardReply(outcome: CallOutcome): unknown {
  if (!outcome.ok) {
    const { status, message, issues, availableTools } = outcome;
    return { error: status, message, issues, availableTools };
  }
  const { status, result, ageMs, extraKeys } = outcome;
  const note = NOTES[status];
  if (!note && !extraKeys.length) return result;
  return { ...(note && { [status]: true, note, ageMs }), ...(extraKeys.length && { extraKeys }), result };
}

export function orThrow<Result>(outcome: CallOutcome<Result>): CallOutcome<Result> {
  if (!outcome.ok && outcome.fatal) throw outcome.fatal.error;
  return outcome;
}

/** What the model is told of a call. */
export async function present(outcome: CallOutcome, { format }: Presentation): Promise<unknown> {
  const standard = standardReply(outcome);
  return format ? format(outcome, standard) : standard;
}

/** A reply as the AI SDK's messages hold it. */
export const outputOf = (reply: unknown, isDone: boolean) =>
  typeof reply === "string"
    ? ({ type: isDone ? "text" : "error-text", value: reply } as const)
    : ({ type: isDone ? "json" : "error-json", value: JSON.parse(toJsonText(reply)) } as const);
