import { visiblePromptOf } from "@toolglass/analysis/prompts";
import type { ModelCall, Run } from "@toolglass/analysis/run";
import { type SchemaVersion, toolsetFingerprint, toolVersionOf } from "@toolglass/analysis/schema-version";
import type { Definition } from "@toolglass/core/api/summaries";
import type { ToolSet } from "@toolglass/core/facts";
import { canonicalJson } from "@toolglass/core/json";
import { cut } from "@toolglass/core/marks";
import { PROMPT_KEY } from "../../store/slice-format.ts";

const LONGEST_PROMPT = 200_000;

/** The schemas that a run's calls and decisions were held to. */
export function schemasOf({ toolCalls, decisions }: Run): SchemaVersion[] {
  const schemas: SchemaVersion[] = [];
  for (const { schema } of toolCalls) if (schema) schemas.push(schema);
  for (const { schema } of decisions) if (schema.schema) schemas.push(schema);
  return schemas;
}

/** Gathers the schemas, toolsets and prompts of runs, as the rows of `definitions` that are not stored yet. */
export class NewDefinitions {
  readonly found = new Map<string, Definition>();
  readonly #met = new Set<string>();

  constructor(private readonly stored: { has(fingerprint: string): boolean }) {}

  add(run: Run): void {
    for (const schema of schemasOf(run)) this.#addSchema(schema);
    let last: ToolSet | undefined;
    for (const { fact } of run.modelCalls) {
      if (fact.tools && fact.tools !== last) this.#addToolset(fact.tools);
      last = fact.tools;
    }
    for (const call of run.modelCalls) if (call.prompt) this.#addPrompt(call);
  }

  #isNew(fingerprint: string): boolean {
    if (this.#met.has(fingerprint)) return false;
    const isKnown = this.found.has(fingerprint) || this.stored.has(fingerprint);
    if (isKnown) this.#met.add(fingerprint);
    return !isKnown;
  }

  #addSchema({ fingerprint, id, description, schema }: SchemaVersion): void {
    if (this.#isNew(fingerprint)) this.found.set(fingerprint, { fingerprint, name: id, description, schema });
  }

  /** A version that the app named itself may stand for many texts, each with its user's values, so it keeps none. */
  #addPrompt({ prompt: name, fact }: ModelCall): void {
    const fingerprint = PROMPT_KEY + name;
    const text = this.#isNew(fingerprint) && /^[\da-f]{12}$/.test(name) && visiblePromptOf(fact)?.template;
    if (text) this.found.set(fingerprint, { fingerprint, name, prompt: cut(text, LONGEST_PROMPT) });
  }

  #addToolset(toolset: ToolSet): void {
    const fingerprint = toolsetFingerprint(toolset);
    if (!this.#isNew(fingerprint)) return;
    const versions = [...toolset.definitions.values()].map(toolVersionOf);
    for (const version of versions) this.#addSchema(version);
    const tools = versions.map(({ id: name, fingerprint, description, schema }) => ({
      name,
      fingerprint,
      characters: canonicalJson({ name, description, schema }).length,
    }));
    this.found.set(fingerprint, { fingerprint, name: "", tools });
  }
}
