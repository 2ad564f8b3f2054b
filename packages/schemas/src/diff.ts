import type { Change } from "@toolglass/core/api/schemas";
import { isObject, type Json, type JsonObject } from "@toolglass/core/json";
import { allBreaking, type Comparison, isBreaking } from "./diff/comparison.ts";
import { edit, keywordChanges } from "./diff/keywords.ts";
import { asUnion, Side } from "./diff/normal.ts";
import { objectChanges } from "./diff/objects.ts";
import { unionChanges } from "./diff/unions.ts";
import { fingerprint } from "./fingerprint.ts";
import { listOf } from "./keywords.ts";
import type { Described } from "./lint.ts";

/** Subschemas that one diff may visit. Shared definitions are visited once for each place that uses them. */
const BUDGET = 20_000;

/**
 * What changed from one version to the next, breaking changes first. A change is compatible only when it provably
 * rejects no value that passed before, so a rewrite that only happens to be harmless is called breaking.
 */
export function diff(before: Described, after: Described): Change[] {
  const changes = [
    ...edit("", "description", before.description || undefined, after.description || undefined, false),
    ...schemaChanges(before.schema, after.schema),
  ];
  const distinct = new Map(changes.map((change) => [JSON.stringify(change), change]));
  return [...distinct.values()].sort((one, other) => Number(other.breaking) - Number(one.breaking));
}

function schemaChanges(oldRoot: JsonObject, newRoot: JsonObject): Change[] {
  const open: [Json | undefined, Json | undefined][] = [];
  let left = BUDGET;
  const comparison: Comparison = {
    before: new Side(oldRoot),
    after: new Side(newRoot),
    spend(steps) {
      left -= steps;
      if (left < 0) throw new RangeError("the diff is over its budget");
    },
    compare(oldSource, newSource, path) {
      if (oldSource === newSource && !isObject(oldSource)) return [];
      comparison.spend(1);
      const was = identity(comparison.before, oldSource);
      const now = identity(comparison.after, newSource);
      // A recursive schema comes back to a pair whose changes are being listed already.
      if (open.some((pair) => pair[0] === was && pair[1] === now)) return [];
      open.push([was, now]);
      const changes = nodeChanges(comparison, oldSource, newSource, path);
      open.pop();
      return changes;
    },
  };
  try {
    return comparison.compare(oldRoot, newRoot, "");
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    if (fingerprint(oldRoot) === fingerprint(newRoot)) return [];
    return [{ path: "", keyword: "size", breaking: true, summary: "changed, and too complex to compare" }];
  }
}

/** A bare reference is the schema that it leads to. */
const identity = (side: Side, source: Json | undefined) =>
  isObject(source) && Object.keys(source).length === 1 ? (side.target(source) ?? source) : source;

const isUnion = (node: JsonObject) => Boolean(node.anyOf || node.oneOf);

function nodeChanges(comparison: Comparison, oldSource: Json | undefined, newSource: Json | undefined, path: string) {
  let before = comparison.before.read(oldSource);
  let after = comparison.after.read(newSource);
  if (!before || !after) {
    const summary = after ? "now allowed" : "no longer allowed";
    return before === after ? [] : [{ path, keyword: "not", breaking: !after, summary }];
  }
  // `string` against `string | null`: the plain side is a union of one.
  if (isUnion(after) && !isUnion(before) && !after.type) before = asUnion(before);
  else if (isUnion(before) && !isUnion(after) && !before.type) after = asUnion(after);

  const changes = [
    ...keywordChanges(before, after, path),
    ...objectChanges(comparison, before, after, path),
    ...unionChanges(comparison, before, after, path),
    ...subschemaChanges(comparison, before, after, path),
  ];
  // What is left unevaluated depends on every other keyword here.
  return (after.unevaluatedProperties ?? after.unevaluatedItems) === undefined ? changes : allBreaking(changes);
}

function subschemaChanges(comparison: Comparison, before: JsonObject, after: JsonObject, path: string): Change[] {
  const { compare } = comparison;
  const members = `${path}/*`;

  /** Accepting more here accepts more overall. */
  const widening = (keyword: string, at: string) => {
    const [was, now] = [before[keyword], after[keyword]];
    const changes = compare(was, now, at);
    return isObject(was) && isObject(now) ? changes : edit(path, keyword, was, now, isBreaking(changes));
  };
  const delicate = (keyword: string, at: string) => {
    const [was, now] = [before[keyword], after[keyword]];
    if (was !== undefined && now !== undefined) return allBreaking(compare(was, now, at));
    return edit(path, keyword, was, now, now !== undefined);
  };
  const byPosition = (keyword: string, at: string, oldRest?: Json, newRest?: Json) => {
    const [was, now] = [listOf(before[keyword]), listOf(after[keyword])];
    const longer = was.length > now.length ? was : now;
    const changes = longer.flatMap((_, index) => compare(was[index] ?? oldRest, now[index] ?? newRest, at));
    return changes.length || was.length === now.length
      ? changes
      : edit(path, keyword, before[keyword], after[keyword], false);
  };
  const [oldTarget, newTarget] = [comparison.before.target(before), comparison.after.target(after)];
  const remote = (before.$ref && oldTarget === undefined) || (after.$ref && newTarget === undefined);

  return [
    ...["additionalProperties", "unevaluatedProperties", "items", "unevaluatedItems"].flatMap((key) =>
      widening(key, members),
    ),
    ...["propertyNames", "then", "else"].flatMap((key) => widening(key, path)),
    ...["not", "if"].flatMap((key) => delicate(key, path)),
    ...delicate("contains", members),
    ...byPosition("prefixItems", members, before.items, after.items),
    ...byPosition("allOf", path),
    ...(remote ? edit(path, "$ref", before.$ref, after.$ref, true) : compare(oldTarget, newTarget, path)),
  ];
}
