import { isObject, type Json, type JsonObject } from "@toolglass/core/json";

/** Keywords that hold one schema, a list of them, or schemas by name. Before draft 2020, `items` may hold a list. */
export const SCHEMA_KEYWORDS = [
  "items",
  "additionalItems",
  "unevaluatedItems",
  "contains",
  "additionalProperties",
  "unevaluatedProperties",
  "propertyNames",
  "not",
  "if",
  "then",
  "else",
];
export const LIST_KEYWORDS = ["allOf", "anyOf", "oneOf", "prefixItems"];
export const MAP_KEYWORDS = ["properties", "patternProperties", "dependentSchemas"];

export const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
export const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const entriesOf = (value: Json | undefined): [string, Json][] =>
  isObject(value) ? Object.entries(value).filter((entry): entry is [string, Json] => entry[1] !== undefined) : [];

/** The types that a node names, with Gemini's capitals and OpenAPI's `nullable` read. `undefined` is any type. */
export function typesOf(node: JsonObject): string[] | undefined {
  if (node.type == null || node.type === "TYPE_UNSPECIFIED") return undefined;
  const types = [node.type].flat().map((type) => (typeof type === "object" && type ? "" : String(type).toLowerCase()));
  return [...new Set(node.nullable === true ? [...types, "null"] : types)];
}
