import type { Violation } from "@toolglass/core/facts";
import type { Json, JsonObject } from "@toolglass/core/json";
import type { ValidateFunction } from "ajv";
import { LRUCache } from "lru-cache";
import { Context, compileForAllErrors, compileForFirstError } from "./validator/compile.ts";
import { explain } from "./validator/explain.ts";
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

const checkers = new WeakMap<JsonObject, Checker | Error>();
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
  const checker = checkerOf(schema);
  if (checker instanceof Error) return undefined;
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
  const checker = checkerOf(schema);
  return checker instanceof Error ? checker.message : undefined;
}

function check({ context, translation }: Checker, validator: ValidateFunction, value: Json): Violation[] {
  if (context.run(validator, value)) return NONE;
  const errors = validator.errors ?? [];
  validator.errors = null;
  if (errors.length > MAX_ERRORS) throw new RangeError("too many errors");
  return explain(errors, value, translation);
}

function checkerOf(schema: JsonObject): Checker | Error {
  let checker = checkers.get(schema);
  if (!checker) {
    checker = attempt(() => newChecker(schema));
    checkers.set(schema, checker);
  }
  return checker;
}

function newChecker(schema: JsonObject): Checker | Error {
  const translation = translate(schema);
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
