import type { Change } from "@toolglass/core/api/schemas";
import { asText, canonicalJson, type Json, type JsonObject } from "@toolglass/core/json";
import { cut } from "@toolglass/core/marks";
import { below, memberOf } from "@toolglass/core/pointer";
import { typeDecidesNull } from "../drafts.ts";
import { CONSTRAINTS, LOWER_BOUNDS, listed, listOf, typesOf, UPPER_BOUNDS } from "../keywords.ts";
import { membersOf } from "./normal.ts";

const TEXT_LENGTH = 2000;
const text = (value: Json | undefined) => (value === undefined ? undefined : cut(asText(value), TEXT_LENGTH));

export const changed = (
  change: Omit<Change, "before" | "after">,
  before: Json | undefined,
  after: Json | undefined,
): Change => ({ ...change, before: text(before), after: text(after) });

/** A keyword that came, went or has another value. Nothing when it is the same. */
export function edit(path: string, keyword: string, was: Json | undefined, now: Json | undefined, breaking: boolean) {
  if (was === now || (was !== undefined && now !== undefined && canonicalJson(was) === canonicalJson(now))) return [];
  const verb = was === undefined ? "added" : now === undefined ? "removed" : "changed";
  return [changed({ path, keyword, breaking, summary: `${keyword} ${verb}` }, was, now)];
}

/** Changes to the keywords that hold no subschema. */
export function keywordChanges(before: JsonObject, after: JsonObject, path: string): Change[] {
  const simple = (keyword: string, breaks: (was: Json | undefined, now: Json | undefined) => boolean) => {
    const [was, now] = [memberOf(before, keyword), memberOf(after, keyword)];
    return edit(path, keyword, was, now, breaks(was, now));
  };
  const annotations = [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (key) => !CONSTRAINTS.has(key),
  );
  const floor = (keyword: string) => (keyword.endsWith("inimum") ? -Infinity : 0);
  return [
    ...typeChanges(before, after, path),
    ...memberChanges(before, after, path),
    ...LOWER_BOUNDS.flatMap((key) => simple(key, (was, now) => Number(now ?? -Infinity) > Number(was ?? floor(key)))),
    ...[...UPPER_BOUNDS, "maxContains"].flatMap((key) =>
      simple(key, (was, now) => Number(now ?? Infinity) < Number(was ?? Infinity)),
    ),
    ...simple("minContains", (was, now) => Number(now ?? 1) > Number(was ?? 1)),
    ...simple("multipleOf", (was, now) => now !== undefined && Number(was) % Number(now) !== 0),
    ...["pattern", "uniqueItems", "dependentRequired"].flatMap((key) => simple(key, (_, now) => Boolean(now))),
    ...annotations.flatMap((key) => simple(key, () => false)),
  ];
}

function typeChanges(before: JsonObject, after: JsonObject, path: string): Change[] {
  const [was, now] = [typesOf(before)?.sort(), typesOf(after)?.sort()];
  const kept = (type: string) => now?.includes(type) || (type === "integer" && now?.includes("number"));
  const types = edit(path, "type", was?.join(" | "), now?.join(" | "), now !== undefined && !was?.every(kept));
  if (typeDecidesNull(before) && typeDecidesNull(after)) return types;
  const [wasNullable, nullable] = [before.nullable === true || undefined, after.nullable === true || undefined];
  return [...types, ...edit(path, "nullable", wasNullable, nullable, !nullable && !typeDecidesNull(after))];
}

function memberChanges(before: JsonObject, after: JsonObject, path: string): Change[] {
  const [was, now] = [membersOf(before), membersOf(after)];
  const change = (breaking: boolean, summary: string) =>
    changed({ path, keyword: "enum", breaking, summary }, was?.join(", "), now?.join(", "));
  if (!was) return now ? [change(true, `now limited to ${listed(now)}`)] : [];
  if (!now) return [change(false, "no longer limited to an enum")];
  const [lost, gained] = [without(was, now), without(now, was)];
  const parts = [lost.length && `no longer allows ${listed(lost)}`, gained.length && `now allows ${listed(gained)}`];
  return lost.length || gained.length ? [change(lost.length > 0, parts.filter(Boolean).join("; "))] : [];
}

export function requiredChanges(before: JsonObject, after: JsonObject, path: string): Change[] {
  const [was, now] = [listOf(before.required).map(String), listOf(after.required).map(String)];
  const change = (breaking: boolean, summary: string) => (name: string) => ({
    path: below(path, name),
    keyword: "required",
    breaking,
    summary,
  });
  return [
    ...without(now, was).map(change(true, "now required")),
    ...without(was, now).map(change(false, "no longer required")),
  ];
}

function without(items: string[], others: string[]): string[] {
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}
