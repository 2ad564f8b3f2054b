import { groupBy } from "@toolglass/core/group-by";
import { asText, type Json } from "@toolglass/core/json";
import { isObscured } from "@toolglass/core/marks";
import { wordsOf } from "@toolglass/core/written-calls";
import { type ModelCall, NONE, type ToolCall } from "../run.ts";

interface Sent {
  text: string | undefined;
  /** Absent when it cannot be read, and so may hold any. */
  words?: Set<string>;
}

/** The calls of one tool, oldest first, and each set of arguments only at its first use. */
interface Index {
  all: (Sent & { time: number })[];
  unread: Index["all"];
  byWord: Map<string, Index["all"]>;
}

/** Finds the calls that a reply may be telling of by their words, so that it need not read all the others. */
export class MadeCalls {
  readonly #read = new Map<string | undefined, Sent>();
  readonly #indexes = new Map<string, Index>();
  #byName: Map<string, ToolCall[]> | undefined;

  constructor(private readonly toolCalls: readonly ToolCall[]) {}

  /** The arguments of the earlier calls, in the run or in the reply's history, that may hold all these words. */
  *before({ fact, span }: ModelCall, name: string, words: readonly string[]): Generator<string | undefined> {
    const mayHold = (sent: Sent) => words.every((word) => sent.words?.has(word) ?? true);
    const { all, unread, byWord } = this.#indexOf(name);
    const fewest = words.map((word) => byWord.get(word) ?? []).reduce((a, b) => (b.length < a.length ? b : a), all);
    for (const calls of [unread, fewest]) {
      for (const call of calls) {
        if (call.time > span.start) break;
        if (mayHold(call)) yield call.text;
      }
    }
    for (const { proposals = NONE } of fact.input ?? NONE) {
      for (const proposal of proposals) {
        const sent = proposal.name === name && this.#sent(proposal.arguments);
        if (sent && mayHold(sent)) yield sent.text;
      }
    }
  }

  #sent(args: Json | undefined): Sent {
    const text = args === undefined ? undefined : asText(args);
    const sent = this.#read.get(text) ?? {
      text,
      words: text === undefined || isObscured(text) ? undefined : new Set(wordsOf(text)),
    };
    this.#read.set(text, sent);
    return sent;
  }

  #indexOf(name: string): Index {
    const known = this.#indexes.get(name);
    if (known) return known;
    this.#byName ??= groupBy(this.toolCalls, (call) => call.name);
    const inOrder = (this.#byName.get(name) ?? []).toSorted((a, b) => a.time - b.time);
    const uses = groupBy(inOrder, (call) => this.#sent(call.arguments));
    const all = Array.from(uses, ([sent, [{ time }]]) => ({ ...sent, time }));
    const index: Index = { all, unread: all.filter(({ words }) => !words), byWord: new Map() };
    for (const call of all)
      for (const word of call.words ?? NONE) if (!index.byWord.get(word)?.push(call)) index.byWord.set(word, [call]);
    this.#indexes.set(name, index);
    return index;
  }
}
