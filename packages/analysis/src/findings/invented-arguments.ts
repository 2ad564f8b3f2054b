import type { Message, ToolSet } from "@toolglass/core/facts";
import { asText, canonicalJson, type Json } from "@toolglass/core/json";
import { hidesContent, isObscured } from "@toolglass/core/marks";
import { type Finding, type ModelCall, NONE } from "../run.ts";
import { callFinding } from "./finding.ts";
import { type Reference, referencesIn } from "./references.ts";

/** A miss searches the whole conversation, so a long run stops after this many. */
const MOST_FINDINGS = 20;

/** An id that is a short prefix and a long number, which people often give without the prefix. */
const PREFIXED = /^[a-z]{1,4}[_-]?(\d{5,})$/;

const definitionTexts = new WeakMap<ToolSet, string>();

function definitionText(tools: ToolSet): string {
  const text =
    definitionTexts.get(tools) ??
    canonicalJson(
      Array.from(tools.definitions.values(), ({ byNamespace, ...tool }) => [
        tool,
        ...Array.from(byNamespace?.values() ?? [], ({ schema = null }) => schema),
      ]),
    ).toLowerCase();
  definitionTexts.set(tools, text);
  return text;
}

/** All that the model has been shown, or has said, so far. */
class Seen {
  /** False once any of it was cut, or was not text. */
  isWhole = true;
  readonly #pieces: Json[] = [];
  /** The first of the pieces as lower-case text, made only once a value is not found as it stands. */
  readonly #lowered: string[] = [];
  readonly #userTexts: string[] = [];
  readonly #known = new Set<string>();

  add(piece: Json | undefined): void {
    if (piece !== undefined && piece !== this.#pieces.at(-1)) this.#pieces.push(piece);
  }

  addMessage({ role, text, proposals, results, hasMedia }: Message): void {
    this.add(text);
    if (role === "user" && text) this.#userTexts.push(text);
    for (const proposal of proposals ?? NONE) this.add(proposal.arguments);
    for (const result of results ?? NONE) this.add(result.content);
    if (hasMedia || results?.some(({ content }) => content === undefined)) this.isWhole = false;
  }

  /** True at most once for a value, however often the model goes on to use it. */
  lacks(reference: Reference, tools: ToolSet): boolean {
    if (this.#known.has(reference.value)) return false;
    this.#known.add(reference.value);
    return !isObscured(reference.value) && !this.#has(reference, tools);
  }

  /** Newest first and in its own letter case, as most values are copied from the last result. */
  #has({ value, isId }: Reference, tools: ToolSet): boolean {
    const bare = value.replace(/^#|^https?:\/\/(?:www\.)?|\/$/g, "");
    if (this.#pieces.findLast((piece) => typeof piece === "string" && piece.includes(bare))) return true;

    for (const piece of this.#pieces.slice(this.#lowered.length)) this.#lowered.push(asText(piece).toLowerCase());
    const lower = bare.toLowerCase();
    const anywhere = (test: (text: string) => boolean) =>
      this.#lowered.findLastIndex(test) >= 0 || test(definitionText(tools));
    if (anywhere((text) => text.includes(lower)) || anywhere(hidesContent)) return true;
    if (!isId) return false;

    // An id holds only letters, digits, `_` and `-`, so these patterns are plain and bounded.
    const respaced = new RegExp([...lower.replace(/[_-]/g, "")].join("[ _,-]?"));
    const digits = PREFIXED.exec(lower)?.[1];
    const alone = digits && new RegExp(`(?<![\\w-])${digits}\\b`);
    return anywhere((text) => respaced.test(text)) || (!!alone && this.#userTexts.some((text) => alone.test(text)));
  }
}

/** Ids, e-mail addresses and URLs in a call's arguments that the model was never shown. */
export function inventedArguments(modelCalls: readonly ModelCall[], findings: Finding[]): void {
  const first = modelCalls.find(({ fact }) => !fact.embedding);
  if (!first?.fresh.some(({ role, text }) => role === "user" && text)) return;
  const seen = new Seen();
  let left = MOST_FINDINGS;
  let system: string | undefined;
  for (const { fact, fresh, calls } of modelCalls) {
    if (fact.embedding) continue;
    if (fact.system !== system) seen.add(fact.system);
    system = fact.system;
    for (const message of fresh) seen.addMessage(message);
    if (!fact.input || fact.sawMore || !seen.isWhole) return;
    const { tools } = fact;
    for (const call of calls) {
      if (!call.proposer || !tools?.complete) continue;
      const invented = referencesIn(call.value, call.name).find((reference) => seen.lacks(reference, tools));
      if (!invented) continue;
      const message = `${invented.path} is "${invented.value}", which appears nowhere earlier in the conversation`;
      findings.push(callFinding("invented_argument", call, message, { cause: invented.path, wastedUsd: 0 }));
      if (--left === 0) return;
    }
    // The next request may hold only what came after this reply.
    if (fact.reply) seen.addMessage(fact.reply);
    for (const { answer, result } of calls) if (!answer) seen.add(result);
  }
}
