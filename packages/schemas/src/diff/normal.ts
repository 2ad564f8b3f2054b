import { canonicalJson, isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { memberOf } from "@toolglass/core/pointer";
import { type Draft, draftOf, modernised } from "../drafts.ts";
import { CONSTRAINTS, entriesOf, listOf, typesOf } from "../keywords.ts";
import { refOf, resolveRef } from "../refs.ts";

/** These say where a schema lives or how it is written, and nothing about a value. */
const BOOKKEEPING = [
  "$schema",
  "$id",
  "id",
  "$anchor",
  "$dynamicAnchor",
  "$defs",
  "definitions",
  "$dynamicRef",
  "$recursiveRef",
];

/** `false` accepts nothing. A `$ref` that is left stands beside other constraints, or leads nowhere. */
export type Normal = JsonObject | false;

const constrains = (node: JsonObject, except: string) =>
  entriesOf(node).some(([keyword]) => keyword !== except && CONSTRAINTS.has(keyword));

/** One version of a schema, read so that two spellings of the same thing compare as equal. */
export class Side {
  private readonly draft: Draft;

  constructor(private readonly root: JsonObject) {
    this.draft = draftOf(root);
  }

  target = (node: JsonObject): Json | undefined =>
    typeof node.$ref === "string" ? resolveRef(this.root, node.$ref) : undefined;

  /** A missing schema accepts everything. */
  read(source: Json | undefined, depth = 0): Normal {
    if (source === false) return false;
    if (!isObject(source)) return {};
    const own = modernised(source, this.draft);
    const kept = entriesOf({ description: source.description ?? undefined, ...own, $ref: refOf(own) });
    const node: JsonObject = Object.fromEntries(kept.filter(([keyword]) => !BOOKKEEPING.includes(keyword)));
    const { $ref, allOf, ...annotations } = node;
    const wrapped = listOf(allOf).length === 1 && !constrains(node, "allOf") ? listOf(allOf)[0] : undefined;
    const inner = $ref && !constrains(node, "$ref") ? this.target(node) : wrapped;
    if (inner === undefined || depth > MAX_DEPTH) return node;
    const resolved = this.read(inner, depth + 1);
    return resolved && { ...resolved, ...annotations };
  }

  /** What tells an alternative from its neighbours: a required field with one possible value. */
  tags(node: Normal): Map<string, string> {
    if (!node || String(typesOf(node)) !== "object") return new Map();
    return new Map(
      listOf(node.required).flatMap((name): [string, string][] => {
        const field = this.read(memberOf(node.properties, String(name)));
        const members = field && field.nullable !== true ? membersOf(field) : undefined;
        return members?.length === 1 ? [[String(name), String(members[0])]] : [];
      }),
    );
  }

  /** Whether no value can match both. */
  exclusive(one: Normal, other: Normal): boolean {
    if (!one || !other) return true;
    const [types, otherTypes] = [one, other].map((node) =>
      typesOf(node)?.map((type) => (type === "integer" ? "number" : type)),
    );
    if (types && otherTypes && !types.some((type) => otherTypes.includes(type))) return true;
    const otherTags = this.tags(other);
    return [...this.tags(one)].some(([name, value]) => (otherTags.get(name) ?? value) !== value);
  }
}

/** The values that `enum` and `const` allow, as JSON text. */
export function membersOf(node: JsonObject): string[] | undefined {
  const members = Array.isArray(node.enum) ? node.enum.map((member) => canonicalJson(member)) : undefined;
  if (node.const === undefined) return members;
  return [canonicalJson(node.const)].filter((only) => members?.includes(only) ?? true);
}

/** The same schema as a union, with one alternative for each of its types. */
export function asUnion(node: JsonObject): JsonObject {
  const [constraints, annotations] = [true, false].map((wanted) =>
    Object.fromEntries(entriesOf(node).filter(([keyword]) => CONSTRAINTS.has(keyword) === wanted)),
  );
  const types = node.nullable === true ? undefined : typesOf(node);
  return { ...annotations, anyOf: types ? types.map((type) => ({ ...constraints, type })) : [{ ...constraints }] };
}
