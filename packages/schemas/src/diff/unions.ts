import type { Change } from "@toolglass/core/api/schemas";
import type { Json, JsonObject } from "@toolglass/core/json";
import { listOf, typesOf } from "../keywords.ts";
import { allBreaking, type Comparison, isBreaking } from "./comparison.ts";
import { changed, edit } from "./keywords.ts";
import type { Normal, Side } from "./normal.ts";

/** Changes to `anyOf` and `oneOf`. One may turn into the other. */
export function unionChanges(comparison: Comparison, before: JsonObject, after: JsonObject, path: string): Change[] {
  const pairs =
    (before.anyOf && before.oneOf) || (after.anyOf && after.oneOf)
      ? ([
          ["anyOf", "anyOf"],
          ["oneOf", "oneOf"],
        ] as const)
      : ([[before.oneOf ? "oneOf" : "anyOf", after.oneOf ? "oneOf" : "anyOf"]] as const);
  return pairs.flatMap(([from, to]) => {
    const [was, now] = [before[from], after[to]];
    if (!was || !now) return edit(path, was ? from : to, was, now, !was);
    const changes = branchChanges(comparison, listOf(was), listOf(now), path);
    if (from !== to) changes.push({ path, keyword: to, breaking: false, summary: `now a ${to}` });
    // Where the alternatives of a oneOf overlap, widening one makes a value match two, and so fail.
    return to === "oneOf" && overlap(comparison, listOf(now)) ? allBreaking(changes) : changes;
  });
}

function overlap(comparison: Comparison, sources: Json[]): boolean {
  comparison.spend(sources.length ** 2);
  const branches = sources.map((source) => comparison.after.read(source));
  return branches.some((one, at) => branches.slice(0, at).some((other) => !comparison.after.exclusive(one, other)));
}

/** Alternatives are paired by what they are, so that their order is no change. */
function branchChanges(comparison: Comparison, was: Json[], now: Json[], path: string): Change[] {
  comparison.spend(was.length * now.length);
  const labelled = (side: Side) => (source: Json) => ({ source, label: labelOf(side, side.read(source)) });
  const unpaired = new Set(now.map(labelled(comparison.after)));
  const changes: Change[] = [];
  const gone: { source: Json; label: string }[] = [];

  for (const old of was.map(labelled(comparison.before))) {
    const [nearest] = [...unpaired]
      .filter(({ label }) => label === old.label)
      .map((branch) => ({ branch, changes: comparison.compare(old.source, branch.source, path) }))
      .sort((one, other) => one.changes.length - other.changes.length);
    if (nearest) unpaired.delete(nearest.branch);
    else gone.push(old);
    changes.push(...(nearest?.changes ?? []));
  }
  for (const { source, label } of gone) {
    const breaking = now.every((branch) => isBreaking(comparison.compare(source, branch, path)));
    const summary = `alternative removed: ${label}`;
    changes.push(changed({ path, keyword: "alternative", breaking, summary }, source, undefined));
  }
  for (const { source, label } of unpaired) {
    const summary = `alternative added: ${label}`;
    changes.push(changed({ path, keyword: "alternative", breaking: false, summary }, undefined, source));
  }
  return changes;
}

function labelOf(side: Side, node: Normal): string {
  const tags = [...side.tags(node)].map(([name, value]) => `${name} = ${value}`).sort();
  return tags.join(", ") || (node && typesOf(node)?.sort().join(" | ")) || "any type";
}
