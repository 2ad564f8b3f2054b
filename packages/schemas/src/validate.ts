import type { Violation } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import type { ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import { linearPattern } from "./patterns.ts";
import { Context, compileForAllErrors, compileForFirstError } from "./validator/compile.ts";
import { explain } from "./validator/explain.ts";
import { OverBudget, type Survey, survey } from "./validator/survey.ts";
import { type Translation, translate } from "./validator/translate.ts";

/** More errors than this are not worth explaining one by one. */
const MAX_ERRORS = 5000;

/** Shared by every valid value, so that the common case allocates nothing. */
const NONE = Object.freeze<Violation[]>([]) as Violation[];

interface Compiled {
  all: ValidateFunction;
  first?: ValidateFunction;
}

interface Checker {
  translation: Translation;
  compiled: Compiled;
  context: Context;
}

/** A schema that has passed its survey. */
interface Plan {
  schema: JsonObject;
  survey: Survey;
  whole?: Checker | Error;
  /** What compiling parts of it has cost so far. */
  spent: number;
}

/** Up to this size a schema is compiled whole at once. */
const SMALL = { nodes: 100, patternSteps: 2000 };
/** What starting a compilation costs, and going through one subschema to leave it out, counted in subschemas compiled. */
const START_COST = 10;
const SKIP_COST = 0.01;

const plans = new WeakMap<JsonObject, Plan | Error>();
const compilations = new LRUCache<string, Compiled | Error>({
  max: 2000,
  maxSize: 2_000_000,
  sizeCalculation: (_, text) => text.length,
});

/**
 * Every way in which the value breaks the schema, or `undefined` when it could not be checked: the schema is malformed,
 * refers to another document, or is too costly. Nothing is coerced, `format` is ignored, and the draft is 2020-12 unless
 * the schema names another. Neither the schema nor the answer may be changed afterwards.
 */
export function validate(schema: JsonObject, value: Json): Violation[] | undefined {
  const plan = planOf(schema);
  if (plan instanceof Error) return undefined;
  const checker = checkerFor(plan, value);
  return checker instanceof Error ? undefined : violationsOf(checker, value);
}

function violationsOf(checker: Checker, value: Json): Violation[] | undefined {
  const { compiled, translation } = checker;
  try {
    return check(checker, compiled.all, value);
  } catch {
    // Listing every error cost too much. The first still shows that the value is invalid.
    const violations = attempt(() => {
      compiled.first ??= compileForFirstError(translation.schema);
      return check(checker, compiled.first, value);
    });
    return violations instanceof Error ? undefined : violations;
  }
}

/** Why no value can be checked against this schema, if so. */
export function whyUnusable(schema: JsonObject): string | undefined {
  const plan = planOf(schema);
  return plan instanceof Error ? plan.message : undefined;
}

/** Why a value that breaks this schema might still pass, if so. */
export function whyUnenforceable(schema: JsonObject): string | undefined {
  const plan = planOf(schema);
  if (plan instanceof Error) return plan.message;
  const { patterns, skipsUnevaluated } = plan.survey;
  const pattern = [...patterns].find((source) => typeof source !== "string" || !linearPattern(source));
  if (pattern !== undefined) return `the pattern ${pattern} cannot be matched in linear time`;
  return skipsUnevaluated ? "unevaluated keys and items cannot be told beside if or contains" : undefined;
}

/** Whether it is only its size, or that of its patterns, that makes the schema unusable. */
export const isOverBudget = (schema: JsonObject): boolean => planOf(schema) instanceof OverBudget;

function check({ context, translation }: Checker, validator: ValidateFunction, value: Json): Violation[] {
  if (context.run(validator, value)) return NONE;
  const errors = validator.errors ?? [];
  validator.errors = null;
  if (errors.length > MAX_ERRORS) throw new RangeError("too many errors");
  return explain(errors, value, translation);
}

function planOf(schema: JsonObject): Plan | Error {
  let plan = plans.get(schema);
  if (!plan) {
    plan = attempt(() => ({ schema, survey: survey(schema), spent: 0 }));
    plans.set(schema, plan);
  }
  return plan;
}

function keysIn(value: Json): Set<string> {
  const keys = new Set<string>();
  const values: (Json | undefined)[] = [value];
  for (const member of values) {
    if (isObject(member)) for (const key in member) keys.add(key);
    if (typeof member === "object" && member) for (const inner of Object.values(member)) values.push(inner);
  }
  return keys;
}

/**
 * A large schema is often made for one request, and its value fills little of it. So only the part that the value
 * reaches is compiled, until that has cost as much as the whole would. The answers are the same either way.
 */
function checkerFor(plan: Plan, value: Json): Checker | Error {
  if (plan.whole) return plan.whole;
  const { nodes, patternSteps } = plan.survey;
  const isSmall = nodes <= SMALL.nodes && patternSteps <= SMALL.patternSteps;
  if (isSmall || plan.spent >= nodes) {
    plan.whole = newChecker(translate(plan.schema, plan.survey));
    return plan.whole;
  }
  const translation = translate(plan.schema, plan.survey, keysIn(value));
  plan.spent += START_COST + translation.cost + SKIP_COST * nodes;
  return newChecker(translation);
}

function newChecker(translation: Translation): Checker | Error {
  const text = JSON.stringify(translation.schema);
  const compiled = compilations.get(text) ?? attempt(() => ({ all: compileForAllErrors(translation.schema) }));
  compilations.set(text, compiled);
  return compiled instanceof Error ? compiled : { translation, compiled, context: new Context(translation.enums) };
}

function attempt<T>(work: () => T): T | Error {
  try {
    return work();
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  }
}
