import { groupBy } from "@toolglass/core/group-by";
import { asText, type Json } from "@toolglass/core/json";
import { mayHoldAll, type SentWords, sentWordsOf } from "@toolglass/core/written-calls";
import { type ModelCall, NONE, type ToolCall } from "../run.ts";

/** The calls of one tool, oldest first, and each set of arguments only at its first use. */
interface Index {
  all: { sent: SentWords; time: number }[];
  unread: Index["all"];
  byWord: Map<string, Index["all"]>;
}

/** Finds the calls that a reply may be telling of by their words, so that it need not read all the others. */
export class MadeCalls {
  readonly #read = new Map<string | undefined, SentWords>();
  readonly #indexes = new Map<string, Index>();
  #byName: Map<string, ToolCall[]> | undefined;

  constructor(private readonly toolCalls: readonly ToolCall[]) {}

  /** Whether the arguments of an earlier call, in the run or in the reply's history, may hold all these words. */
  anyBefore({ fact, span }: ModelCall, name: string, words: readonly string[]): boolean {
    const { all, unread, byWord } = this.#indexOf(name);
    const fewest = words.map((word) => byWord.get(word) ?? []).reduce((a, b) => (b.length < a.length ? b : a), all);
    for (const calls of [unread, fewest]) {
      for (const { sent, time } of calls) {
        if (time > span.start) break;
        if (mayHoldAll(sent, words)) return true;
      }
    }
    return (fact.input ?? NONE).some(({ proposals }) =>
      proposals?.some((proposal) => proposal.name === name && mayHoldAll(this.#wordsOf(proposal.arguments), words)),
    );
  }

  #wordsOf(args: Json | undefined): SentWords {
    const text = args === undefined ? undefined : asText(args);
    if (!this.#read.has(text)) this.#read.set(text, sentWordsOf(text));
    return this.#read.get(text);
  }

  #indexOf(name: string): Index {
    const known = this.#indexes.get(name);
    if (known) return known;
    this.#byName ??= groupBy(this.toolCalls, (call) => call.name);
    const inOrder = (this.#byName.get(name) ?? []).toSorted((a, b) => a.time - b.time);
    const uses = groupBy(inOrder, (call) => this.#wordsOf(call.arguments));
    const all = Array.from(uses, ([sent, [{ time }]]) => ({ sent, time }));
    const index: Index = { all, unread: all.filter(({ sent }) => !sent), byWord: new Map() };
    for (const call of all)
      for (const word of call.sent ?? NONE) if (!index.byWord.get(word)?.push(call)) index.byWord.set(word, [call]);
    this.#indexes.set(name, index);
    return index;
  }
}
