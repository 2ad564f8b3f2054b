import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { below, unescapeKey } from "@toolglass/core/pointer";

export interface SchemaField {
  /** JSON Pointer with array indexes as `*`, as in a violation's `path`. */
  path: string;
  name: string;
  depth: number;
  required: boolean;
  /** Its type and constraints, in a line. */
  summary: string;
  description: string;
}

/** A recursive or huge schema is drawn this far. */
export const MAX_FIELDS = 500;
const MAX_NESTING = 12;
const MAX_BRANCHES = 32;
const CONSTRAINTS = /^(format|pattern|default|multipleOf|(min|max)(imum|Length|Items)|exclusive(Min|Max)imum)$/;

const list = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : value === undefined ? [] : [value]);

function referenced(root: JsonObject, ref: Json | undefined): Json | undefined {
  if (typeof ref !== "string" || !ref.startsWith("#")) return undefined;
  const step = (node: Json | undefined, key: string) => (isObject(node) ? node[unescapeKey(key)] : undefined);
  return ref.split("/").slice(1).reduce(step, root);
}

/** A schema with all that it refers to or combines. */
function branchesOf(root: JsonObject, schemas: Json[]): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const node of found) {
    const next = [referenced(root, node.$ref), node.allOf, node.anyOf, node.oneOf].flatMap(list).filter(isObject);
    for (const branch of next) if (found.size < MAX_BRANCHES) found.add(branch);
  }
  return [...found];
}

function summarize(branches: JsonObject[]): string {
  const types = branches.flatMap((node) => {
    const members = "const" in node ? [node.const] : list(node.enum);
    return members.length
      ? members.map((member) => JSON.stringify(member))
      : list(node.type).filter((type) => typeof type === "string");
  });
  const limits = branches.flatMap((node) =>
    Object.entries(node)
      .filter(([key]) => CONSTRAINTS.test(key))
      .map(([key, value]) => `${key} ${JSON.stringify(value)}`),
  );
  return [[...new Set(types)].join(" | ") || "any", ...limits].join(", ");
}

/** Every field of a schema, depth first. */
export function schemaFields(root: JsonObject): SchemaField[] {
  const fields: SchemaField[] = [];
  function visit(branches: JsonObject[], path: string, above: JsonObject[], depth: number) {
    const children = new Map<string, Json[]>();
    for (const node of branches.filter((branch) => !above.includes(branch))) {
      const members = Object.entries(isObject(node.properties) ? node.properties : {});
      for (const [name, child] of isObject(node.items) ? [...members, ["*", node.items] as const] : members)
        children.set(name, [...(children.get(name) ?? []), child ?? true]);
    }
    const required = new Set(branches.flatMap((node) => list(node.required)));
    for (const [name, schemas] of children) {
      if (fields.length >= MAX_FIELDS) return;
      const own = branchesOf(root, schemas);
      const description = own.map((node) => node.description).find((text) => typeof text === "string") ?? "";
      const field = { path: below(path, name), name, depth, required: required.has(name), description };
      fields.push({ ...field, summary: summarize(own) });
      if (depth < MAX_NESTING) visit(own, field.path, [...above, ...branches], depth + 1);
    }
  }
  visit(branchesOf(root, [root]), "", [], 0);
  return fields;
}
