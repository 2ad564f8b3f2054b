import { type Json, parseJson } from "@toolglass/core/json";
import { isObscured } from "@toolglass/core/marks";
import { saysError } from "@toolglass/core/result-errors";
import type { UserRule } from "@toolglass/core/user-rules";
import { Conduct, faultInRule } from "@toolglass/schemas/rules";
import { validate } from "@toolglass/schemas/validate";
import type { ModelMessage, ToolResultPart } from "ai";
import { toJsonText } from "../json.ts";
import type { CallOutcome, Policy, Rule } from "./types.ts";

const jsonOf = (value: unknown) => parseJson(toJsonText(value));

/** A slip in a rule would switch it off without a word. */
export function checkedRules(rules: readonly Rule[], tools: ReadonlyMap<string, unknown>): UserRule[] {
  return (jsonOf(rules) as unknown as UserRule[]).map((rule) => {
    const { name, tool, after, atMost, arguments: schema } = rule;
    const stranger = [tool, ...(after === undefined ? [] : [after.tool])].filter((named) => !tools.has(named));
    const fault =
      (stranger.length > 0 && `${stranger[0]} is not among the tools`) ||
      (atMost !== undefined && !(Number.isInteger(atMost) && atMost >= 0) && "atMost must be a whole number") ||
      ((after ?? atMost ?? schema) === undefined && "it needs after, atMost or arguments") ||
      faultInRule(rule);
    if (fault) throw new TypeError(`The rule ${name} cannot be enforced: ${fault}`);
    return rule;
  });
}

const isAnError = (result: unknown) => saysError(jsonOf(result) ?? null);

const wentWell = ({ output }: ToolResultPart) =>
  /^(?:text|json|content)$/.test(output.type) && !("value" in output && isAnError(output.value));

function goodCallsIn(messages: readonly ModelMessage[]) {
  const proposed = new Map<string, unknown>();
  const good: { name: string; arguments: Json | undefined }[] = [];
  for (const { content } of messages) {
    for (const part of Array.isArray(content) ? content : []) {
      if (part.type === "tool-call") proposed.set(part.toolCallId, part.input);
      if (part.type !== "tool-result" || !wentWell(part)) continue;
      good.push({ name: part.toolName, arguments: jsonOf(proposed.get(part.toolCallId)) });
    }
  }
  return good;
}

/** What a conversation has done so far. The calls from `runStart` on are this run's, and so are those in `since`. */
export interface Past {
  messages: readonly ModelMessage[];
  runStart: number;
  since: readonly (Pick<CallOutcome, "ok" | "status" | "tool" | "arguments"> & { result?: unknown })[];
}

/** Says why the rules forbid a call after this past, if they do. */
export function forbiddenBy(rules: readonly UserRule[], { messages, runStart, since }: Past) {
  return (name: string, proposed: unknown): string | undefined => {
    const own = rules.filter(({ tool }) => tool === name);
    if (own.length === 0) return undefined;
    const sent = jsonOf(proposed) ?? null;
    // The shared validator lets pass what it cannot judge.
    const unsure = own.find(
      ({ arguments: schema }) => schema && (isObscured(toJsonText(sent)) || !validate(schema, sent)),
    );
    if (unsure) return `The arguments cannot be checked against the rule ${unsure.name}`;

    const conduct = new Conduct(own);
    for (const call of goodCallsIn(messages.slice(0, runStart))) conduct.madeBefore(call);
    for (const call of goodCallsIn(messages.slice(runStart))) conduct.made(call);
    for (const { ok, status, tool, arguments: given, result } of since) {
      if (ok && !isAnError(result))
        conduct[status === "replayed" ? "madeBefore" : "made"]({ name: tool, arguments: jsonOf(given) });
    }
    const [breach] = conduct.breachesBy({ name, arguments: sent });
    return breach && `${breach.message} (the rule ${breach.rule.name})`;
  };
}

export type Forbid = NonNullable<Policy<unknown>["forbid"]>;

/** Gives the first reason that any of them has. */
export const either =
  (...checks: (Forbid | undefined)[]): Forbid =>
  (name, args) =>
    checks.reduce<string | undefined>((reason, check) => reason ?? check?.(name, args), undefined);

/** A framework runs the calls of one step at once. Under rules they take turns, so that each sees those before it. */
export class Steps {
  readonly #steps = new WeakMap<object, { since: CallOutcome[]; last: Promise<unknown> }>();

  inTurn(key: object, propose: (since: readonly CallOutcome[]) => Promise<CallOutcome>): Promise<CallOutcome> {
    const step = this.#steps.get(key) ?? { since: [], last: Promise.resolve() };
    const outcome = step.last.then(() => propose(step.since));
    step.last = outcome.then(
      (done) => step.since.push(done),
      () => undefined,
    );
    this.#steps.set(key, step);
    return outcome;
  }
}

/** In a framework's loop, a run is what follows the user's last message. */
export const pastOf = (messages: readonly ModelMessage[], since: Past["since"]): Past => ({
  messages,
  runStart: messages.findLastIndex(({ role }) => role === "user") + 1,
  since,
});
