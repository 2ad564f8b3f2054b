import { type Json, type JsonObject, parseJson } from "@toolglass/core/json";
import { isObscured } from "@toolglass/core/marks";
import { NOT_JSON } from "@toolglass/core/outcomes";
import { validate } from "@toolglass/schemas/validate";
import type { Violation } from "./types.ts";

/** What validation found, with what it takes to redact that. */
export interface Check {
  violations: readonly Violation[];
  schema?: JsonObject;
  value?: Json;
  /** Which of a reply's tool calls this is about. */
  callIndex?: number;
}

/** A schema that cannot be used blames nothing. */
export function checkValue(schema: JsonObject | undefined, value: Json | undefined): Check {
  return { schema, value, violations: (schema && value !== undefined && validate(schema, value)) || [] };
}

export function checkText(schema: JsonObject | undefined, text: string): Check {
  const value = parseJson(text);
  if (value !== undefined || isObscured(text)) return checkValue(schema, value);
  return { violations: [{ path: "", keyword: NOT_JSON, message: "is not JSON" }] };
}

/** A call without arguments may come with no text at all. */
export const checkArguments = (schema: JsonObject | undefined, text: string): Check =>
  checkText(schema, text.trim() || "{}");
