import { isObject, type JsonObject } from "@toolglass/core/json";
import { LOWER_BOUNDS, UPPER_BOUNDS } from "./keywords.ts";
import { type Obstacle, type Provider, portability } from "./portability.ts";
import { subschemas } from "./walk.ts";

/** These narrow a value and leave its shape alone, so strict mode still holds when only the app enforces them. */
const NARROWING = new Set([...LOWER_BOUNDS, ...UPPER_BOUNDS, "multipleOf", "uniqueItems", "pattern", "format"]);

/** Its keys are declared in several places, and closing one of them would forbid the others'. */
const isComposed = (node: JsonObject) =>
  Boolean(node.allOf || (node.properties && (node.anyOf || node.oneOf || node.if || node.$ref)));

/** It puts a question to some of an object's keys, and closing that subschema would change the answer. */
const testsKeys = (node: JsonObject) =>
  [node.not, node.if, node.contains].some((test) => isObject(test) && (test.properties ?? test.$ref ?? test.anyOf));

/** A copy whose objects take no undeclared keys. zod leaves them open, and strict modes refuse that. */
export function closed(schema: JsonObject): JsonObject {
  const copy = structuredClone(schema);
  const nodes = subschemas(copy).map(({ node }) => node);
  if (nodes.some((node) => isComposed(node) || testsKeys(node))) return copy;
  for (const node of nodes) {
    if (node.properties && node.unevaluatedProperties === undefined) node.additionalProperties ??= false;
  }
  return copy;
}

/** The schema as a provider's strict mode takes it, and what it would still refuse. */
export function forStrictMode(original: JsonObject, provider: Provider): { schema: JsonObject; refused: Obstacle[] } {
  const schema = closed(original);
  const refusals = () => portability(schema, provider).filter(({ effect }) => effect === "refused");
  const visits = subschemas(schema);
  for (const { path, keyword } of refusals()) {
    for (const { node } of visits.filter((visit) => visit.path === path)) loosen(node, keyword);
  }
  return { schema, refused: refusals() };
}

function loosen(node: JsonObject, keyword: string): void {
  const value = node[keyword];
  if (value === undefined) return;
  if (keyword === "oneOf" && !node.anyOf) node.anyOf = value;
  else if (!NARROWING.has(keyword)) return;
  else node.description = `${node.description ?? ""} (${keyword}: ${JSON.stringify(value)})`.trimStart();
  delete node[keyword];
}
