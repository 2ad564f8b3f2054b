import { asText } from "@toolglass/core/json";
import { harmless } from "../harmless.ts";
import { snapshot } from "./snapshot.ts";

export interface Failure {
  type?: string;
  message?: string;
  /** Read at export, since formatting a stack is slow. */
  stack?: () => unknown;
}

function read(thrown: unknown): Failure {
  const error: Partial<Error> & { code?: unknown } = Object(thrown);
  if (typeof error.message !== "string") return { type: "Error", message: asText(snapshot(thrown).value ?? "") };
  const names = [error.name, error.constructor?.name, error.code];
  return {
    type: names.find((name): name is string => typeof name === "string" && !/^(Error|Object|)$/.test(name)) ?? "Error",
    message: error.message,
    stack: () => error.stack,
  };
}

/** Anything can be thrown. */
export const failureOf = (thrown: unknown): Failure => harmless(() => read(thrown)) ?? { type: "Error" };
