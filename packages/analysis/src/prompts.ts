import type { ModelFact } from "@toolglass/core/facts";
import { type PromptVersion, promptVersionOf } from "@toolglass/schemas/prompt-version";
import { type Finding, type ModelCall, NONE } from "./run.ts";

/** The instructions that open a request, as far as they are visible. */
export function visiblePromptOf({ system, input = NONE }: ModelFact): PromptVersion | undefined {
  let text = system;
  for (const message of input) {
    if (message.role !== "system") break;
    // Some senders record the instructions both ways.
    if (message.text && !system?.includes(message.text)) text = text ? `${text}\n${message.text}` : message.text;
  }
  return text ? promptVersionOf(text) : undefined;
}

/** The sender's word goes first: it saw the prompt before redaction. */
export const promptOf = (fact: ModelFact): string => fact.promptVersion ?? visiblePromptOf(fact)?.version ?? "";

/** In the order of their first use. */
export function promptsOf(calls: readonly ModelCall[]): string[] {
  const prompts = new Set<string>();
  for (const { prompt } of calls) if (prompt) prompts.add(prompt);
  return [...prompts];
}

/** Gives each finding the prompt of the request that it came from, else of the last one before it. Both are by time. */
export function markPrompts(findings: readonly Finding[], calls: readonly ModelCall[]): void {
  if (findings.length === 0 || !calls.some(({ prompt }) => prompt)) return;
  const bySpan = new Map(calls.map((call) => [call.span, call]));
  let last = 0;
  for (const finding of findings) {
    while ((calls[last + 1]?.span.start ?? Infinity) <= finding.time) last++;
    finding.prompt = (finding.call?.turn ?? bySpan.get(finding.span) ?? calls[last])?.prompt;
  }
}
