import { isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { below } from "@toolglass/core/pointer";
import { entriesOf, listOf } from "./keywords.ts";
import { refOf, resolveRef } from "./refs.ts";

export interface Visit {
  node: JsonObject;
  /** The values that it describes, in the form of a violation's path. */
  path: string;
  /** The objects around those values. */
  level: number;
  /** The node refers back to one that holds it. `required` is whether every property on the way round is. */
  cycle?: { required: boolean };
}

interface Step {
  node: Json | undefined;
  path: string;
  level: number;
  /** Optional properties passed on the way here. */
  optional: number;
}

const IN_PLACE = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "propertyNames"];
const MEMBERS = ["prefixItems", "items", "additionalItems", "contains", "additionalProperties"];

/** Every subschema in use, once, at the first place where it applies. */
export function subschemas(root: JsonObject): Visit[] {
  const visits = new Map<JsonObject, Visit>();
  const open = new Map<JsonObject, Step>();

  function enter(step: Step): void {
    const { node, path, level, optional } = step;
    if (!isObject(node) || visits.has(node) || open.size > 4 * MAX_DEPTH) return;
    const visit: Visit = { node, path, level };
    visits.set(node, visit);
    open.set(node, step);

    const ref = refOf(node);
    const target = ref === undefined ? undefined : resolveRef(root, ref);
    const start = isObject(target) && open.get(target);
    if (start) visit.cycle = { required: start.optional === optional };
    for (const child of [target, ...IN_PLACE.flatMap((keyword) => node[keyword])]) enter({ ...step, node: child });

    const required = new Set(listOf(node.required));
    for (const [name, child] of entriesOf(node.properties)) {
      enter({ node: child, path: below(path, name), level: level + 1, optional: optional + +!required.has(name) });
    }
    const patterned = entriesOf(node.patternProperties).map(([, child]) => child);
    for (const child of [...MEMBERS.flatMap((keyword) => node[keyword]), ...patterned]) {
      enter({ ...step, node: child, path: `${path}/*` });
    }
    open.delete(node);
  }

  enter({ node: root, path: "", level: 0, optional: 0 });
  return [...visits.values()];
}
