import type { ModelCall } from "./run.ts";

const promptsOf = ({ fact }: ModelCall) =>
  (fact.input ?? []).flatMap(({ role, text }) => (role === "user" && text?.trim() ? [text.trim()] : []));

/** As a whole: "ticket 1" is not part of "ticket 12". */
function contains(text: string, part: string): boolean {
  const at = text.indexOf(part);
  return at >= 0 && !(/[\p{L}\p{N}]$/u.test(part.slice(-2)) && /^[\p{L}\p{N}]/u.test(text.slice(at + part.length)));
}

/** Whether `later` visibly asks for something other than `first` did. A retry repeats the question, perhaps with more. */
export function showsDifferentTask(first: ModelCall, later: ModelCall): boolean {
  if (first.fact.task && later.fact.task) return first.fact.task !== later.fact.task;
  const [question, prompts] = [promptsOf(first).at(-1), promptsOf(later)];
  return question !== undefined && prompts.length > 0 && !prompts.some((prompt) => contains(prompt, question));
}
