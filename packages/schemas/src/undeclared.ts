import type { Violation } from "@toolglass/core/facts";
import { isObject, type Json, type JsonObject, MAX_DEPTH } from "@toolglass/core/json";
import { isObscured } from "@toolglass/core/marks";
import { UNDECLARED } from "@toolglass/core/measures";
import { placeOf } from "@toolglass/core/pointer";
import { alternatives, itemsOf, propertiesOf } from "./alternatives.ts";
import { entriesOf, listOf } from "./keywords.ts";
import { linearPattern } from "./patterns.ts";
import { shown } from "./validator/explain.ts";

const MAX_KEYS = 100;
/** Subschemas that one schema's layouts may cover. A recursive schema would otherwise grow them with every value. */
const MAX_PARTS = 20_000;

/** What a schema says about the keys at one place, worked out when a value first reaches that place. */
interface Place {
  nodes: Json[];
  layout?: Layout;
}

interface Layout {
  properties: Map<string, Place>;
  patterns: string[];
  /** Keys beyond those are neither provided for nor forbidden. */
  silent: boolean;
  /** The values of a map. */
  others: Place;
  items: Place;
}

interface Plan {
  root: JsonObject;
  top: Place;
  parts: number;
}

const plans = new WeakMap<JsonObject, Plan>();

/** Keys, at any depth, that the schema neither declares nor forbids. A free-form map has none. */
export function undeclaredKeys(schema: JsonObject, value: Json): Violation[] {
  let plan = plans.get(schema);
  if (!plan || plan.parts > MAX_PARTS) {
    plan = { root: schema, top: { nodes: [schema] }, parts: 0 };
    plans.set(schema, plan);
  }
  const found: Violation[] = [];
  visit(plan, plan.top, value, [], found);
  return found;
}

function visit(plan: Plan, place: Place, value: Json | undefined, trail: (string | number)[], found: Violation[]) {
  if (typeof value !== "object" || value === null || place.nodes.length === 0) return;
  if (trail.length > MAX_DEPTH || plan.parts > MAX_PARTS) return;
  place.layout ??= layoutOf(plan, place.nodes);
  const { properties, patterns, silent, others, items } = place.layout;

  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      trail.push(index);
      visit(plan, items, value[index], trail, found);
      trail.pop();
    }
    return;
  }
  for (const key of Object.keys(value)) {
    const member = value[key];
    if (member === undefined || found.length >= MAX_KEYS) continue;
    const declared = properties.get(key);
    trail.push(key);
    if (declared || !silent || matchesAny(patterns, key)) visit(plan, declared ?? others, member, trail, found);
    else if (!isObscured(key)) found.push(violationAt(trail, member));
    trail.pop();
  }
}

const matchesAny = (patterns: string[], key: string) =>
  patterns.some((pattern) => linearPattern(pattern)?.test(key) ?? true);

const violationAt = (trail: (string | number)[], value: Json): Violation => ({
  ...placeOf(trail),
  keyword: UNDECLARED,
  message: "is not in the schema",
  value: shown(value),
});

/** An alternative that takes any object, such as the second of `Address | dict`. */
const isFreeForm = (part: JsonObject) =>
  [part.anyOf, part.oneOf]
    .flatMap(listOf)
    .some(
      (branch) =>
        branch === true ||
        (isObject(branch) && (Object.keys(branch).length === 0 || (branch.type === "object" && !branch.properties))),
    );

function layoutOf(plan: Plan, nodes: Json[]): Layout {
  const { parts, complete } = alternatives(plan.root, nodes);
  const properties = new Map([...propertiesOf(parts)].map(([name, nodes]): [string, Place] => [name, { nodes }]));
  for (const name of parts.flatMap((part) => listOf(part.required))) {
    if (typeof name === "string" && !properties.has(name)) properties.set(name, { nodes: [] });
  }
  plan.parts += parts.length + properties.size;
  const rest = parts.flatMap((part) => part.additionalProperties ?? part.unevaluatedProperties ?? []);
  const patterned = parts.flatMap((part) => entriesOf(part.patternProperties));
  return {
    properties,
    patterns: patterned.map(([pattern]) => pattern),
    silent: complete && !rest.length && parts.some((part) => isObject(part.properties)) && !parts.some(isFreeForm),
    others: { nodes: [...rest, ...patterned.map(([, schema]) => schema)].filter(isObject) },
    items: { nodes: itemsOf(parts) },
  };
}
