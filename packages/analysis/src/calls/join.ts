import { argumentsKey, parseArguments } from "../payload.ts";
import { Queues } from "../queues.ts";
import type { Execution, ModelCall, ToolCall } from "../run.ts";
import { newCall } from "./new-call.ts";
import type { Proposed } from "./proposals.ts";

/** JavaScript senders cut start times to whole milliseconds. */
export const CLOCK_SLACK_MS = 1;

/** How many waiting proposals an execution is compared with. */
const CANDIDATES = 64;

function attach(call: ToolCall, execution: Execution): void {
  call.execution = execution;
  call.span = execution.span;
  call.time = execution.span.start;
  call.id ??= execution.fact.callId;
  call.arguments ??= execution.fact.arguments;
}

/** A proposal that the model already had an answer to was turned down without running. */
const wasOpenAt = (call: ToolCall, { span }: Execution) => call.answeredAt + CLOCK_SLACK_MS >= span.start;

function withSameArguments(candidates: readonly ToolCall[], { fact }: Execution): ToolCall | undefined {
  if (candidates.length < 2 || fact.arguments === undefined) return undefined;
  const keyOf = (sent: ToolCall["arguments"]) => argumentsKey({ arguments: sent, value: parseArguments(sent) });
  const key = keyOf(fact.arguments);
  return candidates.find((call) => keyOf(call.arguments) === key);
}

function queuesOf(
  calls: readonly ToolCall[],
  keyOf: (call: ToolCall) => string | undefined,
  isStale: (call: ToolCall) => boolean,
) {
  const queues = new Queues<ToolCall>((call) => call.execution !== undefined || isStale(call));
  for (const call of calls) {
    const key = keyOf(call);
    if (key !== undefined) queues.add(key, call);
  }
  return queues;
}

/** Returns the executions that it could not place. */
function joinById(calls: readonly ToolCall[], executions: readonly Execution[]): Execution[] {
  const waiting = queuesOf(
    calls,
    (call) => call.id,
    () => false,
  );
  return executions.filter((execution) => {
    const { callId, name } = execution.fact;
    const sameId = callId ? waiting.waiting(callId, CANDIDATES) : [];
    const named = sameId.filter((call) => call.name === name);
    const open = (named.length > 0 ? named : sameId).filter((call) => wasOpenAt(call, execution));
    const call = withSameArguments(open, execution) ?? open[0] ?? named[0];
    if (call) attach(call, execution);
    return !call;
  });
}

function joinByName(calls: readonly ToolCall[], executions: readonly Execution[]): Execution[] {
  let current: Execution;
  const waiting = queuesOf(
    calls,
    (call) => call.name,
    (call) => !wasOpenAt(call, current),
  );
  const left = new Map<string, number>();
  for (const { fact } of executions) left.set(fact.name, (left.get(fact.name) ?? 0) + 1);
  return executions.filter((execution) => {
    current = execution;
    const { name } = execution.fact;
    const remaining = left.get(name) ?? 1;
    left.set(name, remaining - 1);
    const all = waiting.waiting(name, CANDIDATES);
    const open = all.filter((call) => call.span.start <= execution.span.start + CLOCK_SLACK_MS);
    // With more proposals than executions some never ran, and those are the ones that the model has moved on from.
    const newest = all.length > remaining ? open.find((call) => call.proposer === open.at(-1)?.proposer) : undefined;
    const call = withSameArguments(open, execution) ?? newest ?? open[0];
    if (call) attach(call, execution);
    return !call;
  });
}

/** Joins what was proposed with what ran. Calls come out as proposed, else by start. */
export function joinCalls(
  proposed: Proposed | undefined,
  executions: readonly Execution[],
  modelCalls: readonly ModelCall[],
): ToolCall[] {
  const calls = proposed?.calls ?? [];
  const anyProposed = calls.length > 0;
  const unplaced = anyProposed ? joinByName(calls, joinById(calls, executions)) : executions;

  let next = 0;
  let turn: ModelCall | undefined;
  for (const execution of unplaced) {
    const { span, fact } = execution;
    for (let model = modelCalls[next]; model && precedes(model, execution); model = modelCalls[++next]) {
      if (!model.fact.embedding && !model.ancestry.tool) turn = model;
    }
    const call = newCall({ id: fact.callId, name: fact.name, arguments: fact.arguments }, span);
    call.execution = execution;
    call.turn = turn;
    if (fact.callId) call.answer = proposed?.strayResults.get(fact.callId);
    if (turn && !turn.fact.reply) turn.calls.push(call);
    calls.push(call);
  }
  const orderOf = (call: ToolCall) => (call.proposer ?? call).span.start;
  return anyProposed ? calls.sort((a, b) => orderOf(a) - orderOf(b)) : calls;
}

const precedes = ({ span: model }: ModelCall, { span: tool }: Execution) =>
  model.start < tool.start || (model.start === tool.start && model.end <= tool.end);
