import { canonicalJson, isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { digitsAt } from "@toolglass/core/long-integers";
import { memberOf } from "@toolglass/core/pointer";
import type { UserRule } from "@toolglass/core/user-rules";
import { CONSTRAINTS } from "./keywords.ts";
import { validate, whyUnenforceable } from "./validate.ts";

// The user's own rules. Analysis holds finished runs against them, and the guard each call before it runs.

export interface RuledCall {
  name: string;
  /** `undefined` when they are not visible. */
  arguments: Json | undefined;
}

export interface Breach {
  rule: UserRule;
  clause: "after" | "atMost" | "arguments";
  message: string;
  /** For `after`: the marks, any of which an earlier call would have left. */
  wanted?: string[];
}

/** Stands for values that are not visible or are masked, and so may be any. */
const UNSEEN = "?";
/** A call that leaves out a field to be compared can only be asked to follow some call. */
const ANY = "*";

/** The value at a dotted path. An id is the same whether it was sent as a number or as text. */
function textAt(sent: Json | undefined, path: string): string | undefined {
  const keys = isObject(sent) && Object.hasOwn(sent, path) ? [path] : path.split(".");
  const [holder, key = ""] = [keys.slice(0, -1).reduce(memberOf, sent), keys.at(-1)];
  const value = memberOf(holder, key);
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : (digitsAt(holder as JsonObject, key) ?? canonicalJson(value));
}

/** What good calls have been made so far, as far as the rules care. */
export class Conduct {
  /** One for each good call that some rule's `after` asks for. */
  readonly marks = new Set<string>();
  readonly #counts = new Map<string, number>();
  readonly #rules: readonly UserRule[];
  readonly #isMasked: (text: string) => boolean;

  constructor(rules: readonly UserRule[], isMasked: (text: string) => boolean = () => false) {
    this.#rules = rules;
    this.#isMasked = isMasked;
  }

  /** A good call of this run. */
  made(call: RuledCall): void {
    this.#counts.set(call.name, (this.#counts.get(call.name) ?? 0) + 1);
    this.madeBefore(call);
  }

  /** A good call of an earlier run of the conversation. It meets an `after`, and counts toward no `atMost`. */
  madeBefore(call: RuledCall): void {
    for (const { after } of this.#rules) {
      if (after?.tool !== call.name) continue;
      this.marks.add(markOf(after, this.#valuesOf(call, after))).add(markOf(after, ANY));
    }
  }

  /** The rules that this call would break if it were made now. */
  breachesBy(call: RuledCall): Breach[] {
    return this.#rules
      .filter(({ tool }) => tool === call.name)
      .flatMap((rule) => [this.#ofAfter(rule, call), this.#ofAtMost(rule), ofArguments(rule, call)])
      .filter((breach) => breach !== undefined);
  }

  #valuesOf({ arguments: sent }: RuledCall, { same = [] }: After): (string | undefined)[] | typeof UNSEEN {
    const values = same.map((path) => textAt(sent, path));
    const isHidden = same.length > 0 && (!isObject(sent) || values.some((text) => text && this.#isMasked(text)));
    return isHidden ? UNSEEN : values;
  }

  #ofAfter(rule: UserRule, call: RuledCall): Breach | undefined {
    const { after } = rule;
    const values = after && this.#valuesOf(call, after);
    if (!after || !values || values === UNSEEN) return undefined;
    const isComplete = !values.includes(undefined);
    const wanted = [markOf(after, isComplete ? values : ANY), markOf(after, UNSEEN)];
    if (wanted.some((mark) => this.marks.has(mark))) return undefined;
    const same = isComplete ? (after.same ?? []).map((path, at) => `${path} ${JSON.stringify(values[at])}`) : [];
    const message = `${rule.tool} must follow a good call of ${after.tool}${same.length ? ` with ${same.join(" and ")}` : ""}`;
    return { rule, clause: "after", message, wanted };
  }

  #ofAtMost(rule: UserRule): Breach | undefined {
    const { tool, atMost = Number.POSITIVE_INFINITY } = rule;
    if ((this.#counts.get(tool) ?? 0) < atMost) return undefined;
    const limit =
      atMost === 0 ? "may not run" : `may run at most ${atMost === 1 ? "once" : `${atMost} times`} in a run`;
    return { rule, clause: "atMost", message: `${tool} ${limit}` };
  }
}

type After = NonNullable<UserRule["after"]>;

const markOf = ({ tool, same = [] }: After, values: unknown) => JSON.stringify([tool, same, values]);

function ofArguments(rule: UserRule, call: RuledCall): Breach | undefined {
  const [first] = (rule.arguments && call.arguments !== undefined && validate(rule.arguments, call.arguments)) || [];
  if (!first) return undefined;
  const got = first.value === undefined ? "" : `, and is ${first.value}`;
  return {
    rule,
    clause: "arguments",
    message: `${first.path || "The arguments"} of ${rule.tool} ${first.message}${got}`,
  };
}

/** Why a rule's `arguments` would let through what its writer means to stop, if so. */
export function faultInRule({ arguments: schema }: UserRule): string | undefined {
  if (!schema) return undefined;
  const constrains = Object.keys(schema).some((keyword) => CONSTRAINTS.has(keyword));
  return constrains
    ? whyUnenforceable(schema)
    : "must be a JSON Schema, such as { properties: { amount: { maximum: 500 } } }";
}
