import type { Change } from "@toolglass/core/api/schemas";
import type { Json, JsonObject } from "@toolglass/core/json";
import { below, memberOf } from "@toolglass/core/pointer";
import { entriesOf, listOf } from "../keywords.ts";
import { linearPattern } from "../patterns.ts";
import { type Comparison, isBreaking } from "./comparison.ts";
import { changed, edit, requiredChanges } from "./keywords.ts";

const namesOf = (...maps: (Json | undefined)[]) => [...new Set(maps.flatMap(entriesOf).map(([name]) => name))];

/** The schema for a key that `properties` does not name. The patterns that match it are compared apart. */
function fallback(node: JsonObject, name: string): Json | undefined {
  const matched = namesOf(node.patternProperties).some((pattern) => linearPattern(pattern)?.test(name) ?? true);
  return matched ? undefined : node.additionalProperties;
}

export function objectChanges(comparison: Comparison, before: JsonObject, after: JsonObject, path: string): Change[] {
  const required = new Map(requiredChanges(before, after, path).map((change) => [change.path, change]));

  const fields = namesOf(after.properties, before.properties).flatMap((name) => {
    const at = below(path, name);
    const [was, now] = [memberOf(before.properties, name), memberOf(after.properties, name)];
    const changes = comparison.compare(was ?? fallback(before, name), now ?? fallback(after, name), at);
    if (was !== undefined && now !== undefined) return changes;

    const demanded = required.get(at)?.breaking === true;
    required.delete(at);
    const breaking = demanded || isBreaking(changes);
    const summary = fieldSummary(now !== undefined, listOf(after.required).includes(name), breaking);
    return [changed({ path: at, keyword: "field", breaking, summary }, was, now)];
  });

  const [oldPatterns, newPatterns] = [namesOf(before.patternProperties), namesOf(after.patternProperties)];
  const patterns =
    JSON.stringify(oldPatterns.sort()) === JSON.stringify(newPatterns.sort())
      ? oldPatterns.flatMap((pattern) =>
          comparison.compare(
            memberOf(before.patternProperties, pattern),
            memberOf(after.patternProperties, pattern),
            `${path}/*`,
          ),
        )
      : edit(path, "patternProperties", before.patternProperties, after.patternProperties, true);

  const dependents = namesOf(before.dependentSchemas, after.dependentSchemas).flatMap((name) =>
    comparison.compare(memberOf(before.dependentSchemas, name), memberOf(after.dependentSchemas, name), path),
  );
  return [...fields, ...required.values(), ...patterns, ...dependents];
}

function fieldSummary(added: boolean, required: boolean, breaking: boolean): string {
  if (!added) return breaking ? "field removed, so a value that has it is refused" : "field removed";
  if (required) return "required field added";
  return breaking
    ? "optional field added; the object was open, so this key could hold anything"
    : "optional field added";
}
