import type { Message } from "@toolglass/core/facts";
import type { ModelCall } from "../run.ts";

/** How many requests back a conversation is looked for, when agents of one run take turns. */
const LOOK_BACK = 16;

const isSameMessage = (a: Message | undefined, b: Message | undefined) =>
  a === b ||
  (a?.role === b?.role &&
    a?.text === b?.text &&
    a?.proposals?.[0]?.id === b?.proposals?.[0]?.id &&
    a?.results?.[0]?.id === b?.results?.[0]?.id);

// A request that holds only tool results is the newest turn of a conversation, however like the last one it looks.
const continues = (input: readonly Message[], earlier: readonly Message[]) =>
  earlier.length <= input.length &&
  isSameMessage(earlier.at(-1), input[earlier.length - 1]) &&
  isSameMessage(earlier[0], input[0]) &&
  earlier.some((message) => !message.results?.length);

/** The earlier call whose request this one's history extends. */
export function continued(calls: readonly ModelCall[], index: number): ModelCall | undefined {
  const input = calls[index]?.fact.input;
  for (let at = index - 1; input && at >= Math.max(0, index - LOOK_BACK); at--) {
    const earlier = calls[at]?.fact.input;
    if (earlier && continues(input, earlier)) return calls[at];
  }
  return undefined;
}

/** The last reply in a history, and all that follows it. */
export function lastExchange(input: readonly Message[]): readonly Message[] {
  let from = input.findLastIndex((message) => message.role === "assistant");
  while (input[from - 1]?.role === "assistant") from--;
  return input.slice(Math.max(0, from));
}
