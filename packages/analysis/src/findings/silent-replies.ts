import type { Message } from "@toolglass/core/facts";
import { isBlank, isUsersOwn, wasAnsweredIn } from "@toolglass/core/histories";
import { isOneOf, SILENT_FAILURES } from "@toolglass/core/outcomes";
import { toolCalledInText } from "@toolglass/core/written-calls";
import { byAgent } from "../agents.ts";
import { isOff, type Rules } from "../rules.ts";
import { type ModelCall, NONE, type ToolCall } from "../run.ts";
import { MadeCalls } from "./made-calls.ts";

// Replies that a provider delivered without complaint, and that did nothing for the user.

/** How many replies back the user's last message is looked for. */
const LOOK_BACK = 200;

function toolWrittenBy(call: ModelCall, made: MadeCalls): string | undefined {
  const { reply, tools, verdict } = call.fact;
  if (verdict?.outcome === "call_as_text") return verdict.reason ?? "";
  if (!reply?.text || !tools?.definitions.size) return undefined;
  return toolCalledInText(reply.text, {
    offered: (name) => tools.definitions.get(name),
    wasMade: (name, words) => made.anyBefore(call, name, words),
  });
}

/** No parts at all is a reply that is not visible. */
const holdsNothing = (reply: Message | undefined) =>
  reply !== undefined &&
  (reply.text !== undefined || reply.hasReasoning === true) &&
  isBlank(reply.text) &&
  !reply.hasMedia;

/** A model that has said its piece beside a call often adds nothing after the result. */
function wasAnsweredBefore(own: readonly ModelCall[], index: number): boolean {
  for (let at = index; at >= Math.max(0, index - LOOK_BACK); at--) {
    const { fact: { input = NONE, reply } = {}, attempt, outcome } = own[at] ?? {};
    if (at < index && outcome === "ok" && (attempt || !reply || !isBlank(reply.text))) return true;
    if (wasAnsweredIn(input)) return true;
    if (input.some(isUsersOwn)) return false;
  }
  return false;
}

function isEmpty(own: readonly ModelCall[], index: number): boolean {
  const { verdict, finish, reply } = own[index]?.fact ?? {};
  return (
    verdict?.outcome === "empty_reply" || (finish === "stop" && holdsNothing(reply) && !wasAnsweredBefore(own, index))
  );
}

/** Gives such replies their outcome. */
export function judgeSilentReplies(modelCalls: readonly ModelCall[], toolCalls: readonly ToolCall[], rules: Rules) {
  // A framework may read a call out of the text itself, and run it.
  let turns: Set<ModelCall | undefined> | undefined;
  const ledToACall = (call: ModelCall) => {
    turns ??= new Set(toolCalls.map(({ turn }) => turn));
    return turns.has(call);
  };
  const made = new MadeCalls(toolCalls);
  for (const own of byAgent(modelCalls.filter(({ fact }) => !fact.embedding))) {
    own.forEach((call, index) => {
      const { outcome, attempt, calls, fact, span } = call;
      if (outcome !== "ok" || attempt || calls.length > 0 || fact.finish === "tool_calls") return;
      const written = toolWrittenBy(call, made);
      const found = written !== undefined ? "call_as_text" : isEmpty(own, index) ? "empty_reply" : undefined;
      if (!found || isOff(found, span, rules) || ledToACall(call)) return;
      call.outcome = found;
      call.writtenTool = written;
    });
    markRescued(own);
  }
}

function markRescued(own: readonly ModelCall[]): void {
  if (!own.some(({ outcome }) => isOneOf(SILENT_FAILURES, outcome))) return;
  const calledLater = new Set<string>();
  let next: ModelCall | undefined;
  let goodLater = false;
  for (const call of own.toReversed()) {
    const { outcome, writtenTool } = call;
    if (outcome === "empty_reply") call.rescued = goodLater;
    if (outcome === "call_as_text") call.rescued = writtenTool ? calledLater.has(writtenTool) : calledLater.size > 0;
    // After a new message, the next call may be the user's next turn.
    if (next && isOneOf(SILENT_FAILURES, outcome) && !next.fresh.some(isUsersOwn)) next.retry = true;
    for (const { name } of call.calls) calledLater.add(name);
    goodLater ||= outcome === "ok";
    next = call;
  }
}
