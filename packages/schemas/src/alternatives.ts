import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { entriesOf, listOf } from "./keywords.ts";
import { refOf, resolveRef } from "./refs.ts";

/**
 * Every subschema that may describe the same value as `nodes`: themselves, their references, branches and conditions.
 * `complete` is false when a reference leads out of the document.
 */
export function alternatives(root: JsonObject, nodes: readonly Json[]): { parts: JsonObject[]; complete: boolean } {
  const parts = new Set(nodes.filter(isObject));
  let complete = true;
  for (const part of parts) {
    const ref = refOf(part);
    const target = ref === undefined ? null : resolveRef(root, ref);
    complete &&= target !== undefined;
    const branches = [part.allOf, part.anyOf, part.oneOf].flatMap(listOf);
    const dependents = [part.dependentSchemas, part.dependencies].flatMap(entriesOf).map(([, schema]) => schema);
    for (const next of [target, ...branches, part.then, part.else, ...dependents]) if (isObject(next)) parts.add(next);
  }
  return { parts: [...parts], complete };
}

/** The schemas of each property that any of the parts declares. */
export function propertiesOf(parts: readonly JsonObject[]): Map<string, Json[]> {
  const properties = new Map<string, Json[]>();
  for (const [name, schema] of parts.flatMap((part) => entriesOf(part.properties))) {
    const known = properties.get(name);
    if (known) known.push(schema);
    else properties.set(name, [schema]);
  }
  return properties;
}

/** The schemas of a list's items, at any position. */
export const itemsOf = (parts: readonly JsonObject[]): Json[] =>
  parts.flatMap((part) => [part.prefixItems, part.items, part.additionalItems].flat().filter(isObject));
