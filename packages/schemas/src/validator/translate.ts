import { isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { draftOf, modernised, typeDecidesNull } from "../drafts.ts";
import {
  entriesOf,
  LIST_KEYWORDS,
  LOWER_BOUNDS,
  listOf,
  MAP_KEYWORDS,
  SCHEMA_KEYWORDS,
  typesOf,
  UPPER_BOUNDS,
} from "../keywords.ts";
import { linearPattern } from "../patterns.ts";
import { refOf, resolveRef } from "../refs.ts";

/** Compiling takes time in proportion to the subschemas, and blocks ingest while it lasts. */
export const MAX_NODES = 3000;

/**
 * A schema of any draft as Ajv is given it: draft 2020, with no ids, annotations or members of enums. Schemas that
 * differ only in those share one compiled function.
 */
export interface Translation {
  schema: JsonObject;
  /** What the `member` keywords stand for. */
  enums: Json[][];
  /** A pattern was left out, so a subschema may match a value that it should not. */
  loose: boolean;
}

const NUMBERS = new Set([...LOWER_BOUNDS, ...UPPER_BOUNDS, "multipleOf", "minContains", "maxContains"]);
const GROUPED = new Set(["anyOf", "oneOf", "contains", "propertyNames", "then", "else"]);

/** Throws when the schema is malformed, too big or refers to another document. */
export function translate(root: JsonObject): Translation {
  const draft = draftOf(root);
  const enums: Json[][] = [];
  const targets = new Map<Json, { index: number; base: JsonObject }>();
  let nodes = 0;
  let loose = false;

  function checkable(pattern: Json): boolean {
    const found = typeof pattern === "string" && linearPattern(pattern) !== undefined;
    loose ||= !found;
    return found;
  }

  function reference(ref: string, base: JsonObject): string {
    const local = resolveRef(base, ref);
    const target = local ?? resolveRef(root, ref);
    if (target === undefined) throw new Error(`cannot resolve ${ref}`);
    if (!targets.has(target)) targets.set(target, { index: targets.size, base: local === undefined ? root : base });
    return `#/$defs/${targets.get(target)?.index}`;
  }

  function convert(source: Json, outerBase: JsonObject, depth: number): JsonObject | boolean {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) throw new Error("the schema is too big");
    if (typeof source === "boolean") return source;
    if (!isObject(source)) throw new Error("a subschema is not an object");
    const base = typeof source.$id === "string" && !source.$id.startsWith("#") ? source : outerBase;
    const node = modernised(source, draft);
    const out: JsonObject = {};
    const child = (keyword: string, value: Json): Json => {
      const schema = convert(value, base, depth + 1);
      return GROUPED.has(keyword) ? { group: schema } : schema;
    };

    for (const [keyword, value] of entriesOf(node)) {
      if (keyword === "const") out.constant = enums.push([value]) - 1;
      else if (keyword === "enum") out.member = enums.push(nonEmpty(value)) - 1;
      else if (keyword === "type") out.type = typesOf(node);
      else if (keyword === "required" || keyword === "dependentRequired") out[keyword] = value;
      else if (keyword === "uniqueItems" && value === true) out.distinct = true;
      else if (keyword === "pattern" && checkable(value)) out.pattern = value;
      else if (NUMBERS.has(keyword)) out[keyword] = value;
      else if (SCHEMA_KEYWORDS.includes(keyword)) out[keyword] = child(keyword, value);
      else if (LIST_KEYWORDS.includes(keyword)) out[keyword] = nonEmpty(value).map((item) => child(keyword, item));
      else if (MAP_KEYWORDS.includes(keyword)) {
        out[keyword] = Object.fromEntries(entriesOf(value).map(([name, item]) => [name, child(keyword, item)]));
      }
    }

    const patterns = entriesOf(out.patternProperties).filter(([pattern]) => checkable(pattern));
    if (patterns.length < entriesOf(out.patternProperties).length) {
      out.additionalProperties = true;
    }
    // Ajv skips a property of this name.
    const proto = entriesOf(out.properties).find(([name]) => name === "__proto__");
    if (proto) patterns.push(["^__proto__$", proto[1]]);
    out.patternProperties = patterns.length ? Object.fromEntries(patterns) : undefined;

    // Without a maximum, Ajv gives an empty list the verdict of the list before it.
    if (out.contains) out.maxContains ??= Number.MAX_SAFE_INTEGER;
    if (typeof out.pattern === "string") out.scan = linearPattern(out.pattern)?.programSize();

    const ref = refOf(node);
    if (ref !== undefined) out.$ref = reference(ref, base);
    out.spend = 1 + listOf(out.required).length + entriesOf(out.properties).length;
    return node.nullable === true && !typeDecidesNull(node)
      ? { anyOf: [{ group: { type: "null" } }, { group: out }] }
      : out;
  }

  const top = convert(root, root, 0);
  const definitions: [number, Json][] = [];
  for (const [target, { index, base }] of targets) definitions.push([index, convert(target, base, 0)]);
  return { schema: { ...(isObject(top) && top), $defs: Object.fromEntries(definitions) }, enums, loose };
}

function nonEmpty(value: Json): Json[] {
  if (!Array.isArray(value) || value.length === 0) throw new Error("expected a list with members");
  return value;
}
