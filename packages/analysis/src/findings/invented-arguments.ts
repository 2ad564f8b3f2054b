import type { Message, ToolSet } from "@toolglass/core/facts";
import { asText, type Json, MAX_DEPTH } from "@toolglass/core/json";
import { CUT_MARK, isObscured } from "@toolglass/core/marks";
import type { Finding, ModelCall } from "../run.ts";
import { callFinding } from "./finding.ts";

/** A miss searches the whole conversation, so a long run stops after this many. */
const MOST_FINDINGS = 20;

const ID_KEY = /(?:^|[_-])ids?$|[a-z]I[dD]s?$/;
const ID = /^#?(?=.*\d)[\w-]{4,64}$/;
const EMAIL = /^[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+$/;
const URL = /^https?:\/\/\S{4,500}$/;

interface Reference {
  path: string;
  value: string;
}

function collectReferences(value: Json | undefined, path: string, key: string, found: Reference[], depth = 0): void {
  if (typeof value === "object" && value !== null) {
    if (depth >= MAX_DEPTH) return;
    if (Array.isArray(value)) for (const item of value) collectReferences(item, `${path}/*`, key, found, depth + 1);
    else for (const name in value) collectReferences(value[name], `${path}/${name}`, name, found, depth + 1);
  } else if (typeof value === "string" || typeof value === "number") {
    const text = String(value);
    if ((ID_KEY.test(key) && ID.test(text)) || EMAIL.test(text) || URL.test(text)) found.push({ path, value: text });
  }
}

const definitionTexts = new WeakMap<ToolSet, string>();

function definitionText(tools: ToolSet): string {
  const text = definitionTexts.get(tools) ?? JSON.stringify([...tools.definitions.values()]);
  definitionTexts.set(tools, text);
  return text;
}

/** All that the model has been shown so far. */
class Seen {
  /** False once any of it was cut, or was not text. */
  isWhole = true;
  readonly #pieces: Json[] = [];

  add(piece: Json | undefined): void {
    if (piece !== undefined && piece !== this.#pieces.at(-1)) this.#pieces.push(piece);
  }

  addMessage({ text, proposals, results, hasMedia }: Message): void {
    this.add(text);
    for (const proposal of proposals ?? []) this.add(proposal.arguments);
    for (const result of results ?? []) this.add(result.content);
    if (hasMedia || results?.some(({ content }) => content === undefined)) this.isWhole = false;
  }

  /** Newest first and in its own letter case, as most values are copied from the last result. */
  has(value: string, standing: readonly string[]): boolean {
    const bare = value.replace(/^#|^https?:\/\/(?:www\.)?|\/$/g, "");
    if (this.#pieces.findLast((piece) => typeof piece === "string" && piece.includes(bare))) return true;
    const lower = bare.toLowerCase();
    return [...this.#pieces.map(asText), ...standing].some(
      (text) => text.includes(CUT_MARK) || text.toLowerCase().includes(lower),
    );
  }
}

/** Ids, e-mail addresses and URLs in a call's arguments that the model was never shown. */
export function inventedArguments(modelCalls: readonly ModelCall[], findings: Finding[]): void {
  const first = modelCalls.find(({ fact }) => !fact.embedding);
  if (!first?.fresh.some(({ role, text }) => role === "user" && text)) return;
  const seen = new Seen();
  let left = MOST_FINDINGS;
  for (const { fact, fresh, calls } of modelCalls) {
    if (fact.embedding) continue;
    for (const message of fresh) seen.addMessage(message);
    if (!fact.input || fact.sawMore || !seen.isWhole) return;
    for (const call of calls) {
      const references: Reference[] = [];
      if (call.proposer && fact.tools?.complete) collectReferences(call.value, "", "", references);
      if (!fact.tools || references.length === 0) continue;
      const standing = [fact.system ?? "", definitionText(fact.tools)];
      const invented = references.find(({ value }) => !isObscured(value) && !seen.has(value, standing));
      if (!invented) continue;
      const message = `${invented.path} is "${invented.value}", which appears nowhere earlier in the conversation`;
      findings.push(callFinding("invented_argument", call, message, { cause: invented.path, wastedUsd: 0 }));
      if (--left === 0) return;
    }
  }
}
