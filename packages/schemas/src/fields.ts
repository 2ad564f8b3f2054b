import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { below } from "@toolglass/core/pointer";
import { alternatives, itemsOf, propertiesOf } from "./alternatives.ts";
import { listOf, typesOf } from "./keywords.ts";

const MAX_FIELDS = 2000;

/** One place in a value, with every subschema that may describe it. */
export interface Field {
  /** As in a violation. */
  path: string;
  /** Absent for the root and for the items of a list. */
  name?: string;
  required: boolean;
  parts: JsonObject[];
  /** Empty when no part names a type. */
  types: string[];
  members: Json[];
  description?: string;
}

/** The root and all its fields, parents first. A recursive field is listed, but not entered. */
export function fieldsOf(root: JsonObject): Field[] {
  const fields: Field[] = [];
  function visit(nodes: Json[], place: Pick<Field, "path" | "name" | "required">, above: ReadonlySet<JsonObject>) {
    if (fields.length >= MAX_FIELDS) return;
    const { parts } = alternatives(root, nodes);
    fields.push({
      ...place,
      parts,
      types: [...new Set(parts.flatMap((part) => typesOf(part) ?? []))],
      members: parts.flatMap((part) => (part.const === undefined ? listOf(part.enum) : [part.const])),
      description: parts
        .map((part) => part.description)
        .find((text): text is string => typeof text === "string" && text.trim() !== ""),
    });
    if (parts.some((part) => above.has(part))) return;

    const trail = new Set([...above, ...parts.filter((part) => part.properties || part.items)]);
    const required = new Set(parts.flatMap((part) => listOf(part.required)));
    for (const [name, schemas] of propertiesOf(parts)) {
      visit(schemas, { path: below(place.path, name), name, required: required.has(name) }, trail);
    }
    const items = itemsOf(parts);
    if (items.length) visit(items, { path: `${place.path}/*`, required: false }, trail);
  }
  visit([root], { path: "", required: true }, new Set());
  return fields;
}

/** The texts that the values hold at each path. */
export function textsByPath(values: readonly Json[]): Map<string, string[]> {
  const texts = new Map<string, string[]>();
  const pending = values.map((value): [string, Json | undefined] => ["", value]);
  for (const [path, value] of pending) {
    if (typeof value === "string") texts.get(path)?.push(value) ?? texts.set(path, [value]);
    else if (Array.isArray(value)) for (const item of value) pending.push([`${path}/*`, item]);
    else if (isObject(value))
      for (const [key, member] of Object.entries(value)) pending.push([below(path, key), member]);
  }
  return texts;
}
