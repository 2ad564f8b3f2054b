import { isObject, type Json, type JsonObject, parseJson } from "@toolglass/core/json";

// Readers that give `undefined`, or nothing to loop over, for a value of another shape.

export const textOf = (value: Json | undefined): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

export const idOf = (value: Json | undefined): string | undefined =>
  typeof value === "number" ? String(value) : textOf(value);

/** JSON text parsed; other text and other values as they are. */
export const decoded = (value: Json | undefined): Json | undefined =>
  typeof value === "string" && /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;

/** An object, also when sent as JSON text. */
export function objectOf(value: Json | undefined): JsonObject | undefined {
  const json = decoded(value);
  return isObject(json) ? json : undefined;
}

/** A list, also when sent as JSON text. */
export function listOf(value: Json | undefined): readonly Json[] {
  const json = decoded(value);
  return Array.isArray(json) ? json : [];
}

/** The value at a path, through any JSON text on the way. */
export function at(value: Json | undefined, ...path: (string | number)[]): Json | undefined {
  let found = value;
  for (const step of path) found = typeof step === "number" ? listOf(found)[step] : objectOf(found)?.[step];
  return found ?? undefined;
}
