import type { JsonObject } from "@toolglass/core/json";
import { entriesOf, LOWER_BOUNDS, UPPER_BOUNDS } from "./keywords.ts";

/** 4 stands for drafts 3 and 4, and 7 for drafts 6 and 7. */
export type Draft = 4 | 7 | 2019 | 2020;

export function draftOf({ $schema }: JsonObject): Draft {
  if (typeof $schema !== "string") return 2020;
  if (/draft-0[34]/.test($schema)) return 4;
  if (/draft-0[67]/.test($schema)) return 7;
  return $schema.includes("2019-09") ? 2019 : 2020;
}

const SINCE_2019 = ["unevaluatedItems", "unevaluatedProperties", "minContains", "maxContains"];
const BOUNDS = [...LOWER_BOUNDS, ...UPPER_BOUNDS];
const NULL_IS_A_VALUE = ["const", "default"];
const EXCLUSIVE_FLAGS = [
  ["exclusiveMinimum", "minimum"],
  ["exclusiveMaximum", "maximum"],
] as const;

/** One node in the words of draft 2020, without the keywords that a generator left as `null`. */
export function modernised(node: JsonObject, draft: Draft): JsonObject {
  if (draft <= 7 && node.$ref !== undefined) return { $ref: node.$ref, nullable: node.nullable };
  const set = entriesOf(node).filter(([keyword, value]) => value !== null || NULL_IS_A_VALUE.includes(keyword));
  const out: JsonObject = { ...Object.fromEntries(set), additionalItems: undefined };
  for (const keyword of BOUNDS) {
    // Gemini writes its 64-bit integers as text.
    if (typeof node[keyword] === "string" && /^\d+$/.test(node[keyword])) out[keyword] = Number(node[keyword]);
  }
  if (draft < 2020) out.prefixItems = undefined;
  if (draft < 2020 && Array.isArray(node.items)) {
    out.prefixItems = node.items.length ? node.items : undefined;
    out.items = node.additionalItems ?? undefined;
  }
  if (draft <= 7) {
    for (const keyword of SINCE_2019) out[keyword] = undefined;
    const rules = entriesOf(node.dependencies);
    const some = (kept: typeof rules) => (kept.length ? Object.fromEntries(kept) : undefined);
    out.dependentRequired = some(rules.filter(([, rule]) => Array.isArray(rule)));
    out.dependentSchemas = some(rules.filter(([, rule]) => !Array.isArray(rule)));
  }
  // Draft 4 and OpenAPI 3.0 mark a bound as exclusive with a flag beside it.
  for (const [flag, bound] of EXCLUSIVE_FLAGS) {
    if (typeof node[flag] !== "boolean") continue;
    out[flag] = node[flag] ? node[bound] : undefined;
    if (node[flag]) out[bound] = undefined;
  }
  return out;
}

const MAY_REFUSE_NULL = ["$ref", "allOf", "anyOf", "oneOf", "not", "if", "enum", "const"];

/** Whether `type` is the only keyword here that could refuse `null`. OpenAPI's `nullable` overrides the others too. */
export const typeDecidesNull = (node: JsonObject): boolean =>
  MAY_REFUSE_NULL.every((keyword) => node[keyword] === undefined);
