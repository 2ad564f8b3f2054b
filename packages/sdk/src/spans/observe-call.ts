import { AsyncLocalStorage } from "node:async_hooks";
import { clearImmediate, setImmediate } from "node:timers";
import { isGeneratorObject } from "node:util/types";
import { harmless } from "../harmless.ts";
import { type Scope, scopes } from "./scope.ts";

/** Told how a call ended. Neither may throw. */
export interface Ending {
  returned(value: unknown): void;
  threw(error: unknown): void;
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as Partial<PromiseLike<unknown>> | undefined)?.then === "function";

/** Runs `work` in a scope, reports when it has really ended, and gives the caller what `work` gave. */
export function observeCall<Result>(scope: Scope, work: () => Result, ending: Ending): Result {
  let result: Result;
  try {
    result = scopes.run(scope, work);
  } catch (error) {
    ending.threw(error);
    throw error;
  }
  if (result instanceof Promise && result.constructor === Promise) return observePromise(result, ending) as Result;
  const goesOn = typeof result === "object" && harmless(() => observeLazy(scope, result, ending));
  if (!goesOn) ending.returned(result);
  return result;
}

/** The caller gets a derived promise. Listening on the original would hide an unhandled rejection. */
function observePromise(promise: Promise<unknown>, ending: Ending): Promise<unknown> {
  const derived = promise.then(
    (value) => {
      ending.returned(value);
      return value;
    },
    (error) => {
      ending.threw(error);
      throw error;
    },
  );
  for (const key of Object.keys(promise)) Reflect.set(derived, key, Reflect.get(promise, key));
  return derived;
}

function observeLazy(scope: Scope, result: unknown, ending: Ending): boolean {
  if (isGeneratorObject(result)) observeGenerator(scope, result, ending);
  else if (isThenable(result)) observeThenable(scope, result, ending);
  else return false;
  return true;
}

/** Replaces a method of one object, and gives a function that puts it back. */
function intercept(target: object, name: string, replace: (original: Method) => Method): () => void {
  const own = Object.getOwnPropertyDescriptor(target, name);
  const value = replace(Reflect.get(target, name));
  Object.defineProperty(target, name, { value, configurable: true, writable: true });
  return () => void (own ? Object.defineProperty(target, name, own) : Reflect.deleteProperty(target, name));
}

/** A generator's result is what it returns, else the last thing it yielded. */
function observeGenerator(scope: Scope, generator: object, ending: Ending): void {
  let last: unknown;
  const step: Ending = {
    threw: ending.threw,
    returned(next) {
      const { done, value } = next as IteratorResult<unknown>;
      if (done) ending.returned(value ?? last);
      else last = value;
    },
  };
  for (const name of ["next", "return", "throw"]) {
    intercept(generator, name, (original) => {
      return (...args) => observeCall(scope, () => original.apply(generator, args), step);
    });
  }
}

/**
 * A client's promise with helpers, such as `withResponse()`, or a query that runs once awaited. Calling `then` ourselves
 * would start it or use up its body, so we wait for the app to.
 */
function observeThenable(scope: Scope, thenable: PromiseLike<unknown>, ending: Ending): void {
  const restore = intercept(thenable, "then", (original) => (onValue, onError) => {
    clearImmediate(unawaited);
    restore();
    const fulfilled = (value: unknown) => {
      ending.returned(value);
      return typeof onValue === "function" ? onValue(value) : value;
    };
    const rejected = (error: unknown) => {
      ending.threw(error);
      if (typeof onError === "function") return onError(error);
      throw error;
    };
    // The work belongs in our scope, and what follows it in the caller's.
    const callbacks = [fulfilled, rejected].map((callback) => AsyncLocalStorage.bind(callback));
    return scopes.run(scope, () => original.apply(thenable, callbacks));
  });
  const unawaited = setImmediate(() => ending.returned(undefined));
}
