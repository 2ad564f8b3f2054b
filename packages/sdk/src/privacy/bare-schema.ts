import { isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import {
  entriesOf,
  LIST_KEYWORDS,
  LOWER_BOUNDS,
  listOf,
  MAP_KEYWORDS,
  SCHEMA_KEYWORDS,
  UPPER_BOUNDS,
} from "@toolglass/schemas/keywords";

const SUBSCHEMAS = new Set([...SCHEMA_KEYWORDS, ...LIST_KEYWORDS]);
const MAPS = new Set([...MAP_KEYWORDS, "$defs", "definitions"]);
const STRUCTURE = new Set([
  ...["$schema", "$ref", "type", "nullable", "required", "format", "uniqueItems", "multipleOf"],
  ...LOWER_BOUNDS,
  ...UPPER_BOUNDS,
]);

/** A schema's structure, without what may hold data: enums, constants, defaults, examples, patterns and prose. */
export function bareSchema(schema: Json, depth = 0): Json {
  if (depth > MAX_DEPTH) return {};
  const bare = (inner: Json) => bareSchema(inner, depth + 1);
  if (Array.isArray(schema)) return schema.map(bare);
  if (!isObject(schema)) return schema !== false;
  const kept = entriesOf(schema).flatMap(([keyword, value]): [string, Json][] => {
    if (STRUCTURE.has(keyword)) return [[keyword, value]];
    if (SUBSCHEMAS.has(keyword)) return [[keyword, bare(value)]];
    if (!MAPS.has(keyword)) return [];
    return [[keyword, Object.fromEntries(entriesOf(value).map(([name, inner]) => [name, bare(inner)]))]];
  });
  return Object.fromEntries(kept);
}

/** The names of the fields that a schema declares, at any depth. Any other key in a value is data. */
export function declaredNames(schema: JsonObject | undefined): Set<Json> {
  const names = new Set<Json>();
  const pending: Json[] = [schema ?? null];
  for (const node of pending) {
    if (isObject(node)) {
      for (const [name] of entriesOf(node.properties)) names.add(name);
      for (const name of listOf(node.required)) names.add(name);
    }
    if (typeof node === "object" && node) for (const inner of Object.values(node)) pending.push(inner ?? null);
  }
  return names;
}
