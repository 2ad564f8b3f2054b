import { TOOLGLASS } from "@toolglass/core/attributes";
import { isBadRequest, isBlank, unpairedIn, wasAnsweredIn } from "@toolglass/core/histories";
import { mayHoldAll, sentWordsOf, toolCalledInText } from "@toolglass/core/written-calls";
import type { ModelReply, ModelRequest } from "@toolglass/wire/types";
import type { Privacy } from "../privacy/privacy.ts";
import type { Failure } from "../spans/failure.ts";
import type { Attributes } from "../types.ts";

// Failures that only prose or the whole history shows. Unless those are sent, they are judged here.

const isWhole = (request: ModelRequest) =>
  !(request.previousResponseId ?? request.conversationId ?? request.cachedContent);

function ofReply(request: ModelRequest, reply: ModelReply): [outcome: string, tool?: string] | undefined {
  if (reply.finish !== "stop" || reply.calls.length > 0 || reply.hasMedia || reply.results) return undefined;
  if (isBlank(reply.text)) {
    const showsTheQuestion = isWhole(request) || request.messages.at(-1)?.role === "user";
    return showsTheQuestion && !wasAnsweredIn(request.messages) ? ["empty_reply"] : undefined;
  }
  if (request.tools.length === 0) return undefined;
  const tool = toolCalledInText(reply.text, {
    offered: (name) => request.tools.find((offered) => offered.name === name),
    wasMade(name, words) {
      const calls = request.messages.flatMap(({ calls }) => calls.filter((call) => call.name === name));
      // The provider holds the calls that these results answer.
      const mayRepeat = !isWhole(request) && request.messages.some(({ results }) => results.length > 0);
      return mayRepeat || calls.some((call) => mayHoldAll(sentWordsOf(call.arguments), words));
    },
  });
  return tool === undefined ? undefined : ["call_as_text", tool];
}

function ofRefusal(request: ModelRequest, failure: Failure): [outcome: string, tool?: string] | undefined {
  if (!isBadRequest(failure) || !isWhole(request)) return undefined;
  const messages = request.messages.map(({ role, calls, results }) => ({ role, proposals: calls, results }));
  const found = unpairedIn(messages);
  return found && ["broken_history", found.name ?? `result ${found.id}`];
}

export function silentFailureAttributes(
  request: ModelRequest,
  { reply, failure }: { reply: ModelReply | undefined; failure: Failure | undefined },
  privacy: Privacy,
): Attributes {
  const [outcome, tool] = (failure ? ofRefusal(request, failure) : reply && ofReply(request, reply)) ?? [];
  return outcome ? { [TOOLGLASS.outcome]: outcome, [TOOLGLASS.reason]: tool && privacy.text(tool) } : {};
}
