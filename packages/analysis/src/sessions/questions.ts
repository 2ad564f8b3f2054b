import { groupBy } from "@toolglass/core/group-by";
import { isUsersOwn } from "@toolglass/core/histories";
import type { ModelCall, ToolCall } from "../run.ts";

const questionOf = ({ fact }: ModelCall) => fact.input?.findLast(isUsersOwn)?.text;

/** The user spoke again after an answer: in the same history, or with the same words. A planner's reply is no answer. */
function followsAnswer(call: ModelCall, answer: ModelCall): boolean {
  const last = call.fact.input?.at(-1);
  if (!last || !isUsersOwn(last) || answer.outcome !== "ok" || answer.attempt) return false;
  return answer.followUp === call || (last.text !== undefined && last.text === questionOf(answer));
}

/** One agent's tool calls, apart for each of the user's messages: what is asked for again may be done again. */
export function byQuestion(calls: readonly ToolCall[], modelCalls: readonly ModelCall[]): (readonly ToolCall[])[] {
  if (calls.length < 3 || !modelCalls.some(({ fact }) => fact.input)) return [calls];
  const calling = new Set(calls.map(({ turn }) => turn));
  const questions = new Map<ModelCall | undefined, number>();
  let [count, previous]: [number, ModelCall | undefined] = [0, undefined];
  for (const call of calls[0]?.agent?.modelCalls ?? modelCalls) {
    if (call.fact.embedding) continue;
    if (previous && !calling.has(previous) && followsAnswer(call, previous)) count++;
    questions.set(call, count);
    previous = call;
  }
  return count === 0 ? [calls] : [...groupBy(calls, ({ turn }) => questions.get(turn) ?? 0).values()];
}
