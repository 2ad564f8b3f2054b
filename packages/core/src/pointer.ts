import { isObject, type Json } from "./json.ts";

export const escapeKey = (key: string): string => key.replaceAll("~", "~0").replaceAll("/", "~1");
export const unescapeKey = (key: string): string => key.replaceAll("~1", "/").replaceAll("~0", "~");

/** The JSON Pointer of a member. */
export const below = (pointer: string, key: string | number): string => `${pointer}/${escapeKey(String(key))}`;

export const keysOf = (pointer: string): string[] => pointer.split("/").slice(1).map(unescapeKey);

/** Where keys and indexes lead, as a violation names it: `path` has `*` for each index. */
export const placeOf = (keys: readonly PropertyKey[]): { path: string; pointer: string } => ({
  path: keys.map((key) => below("", typeof key === "number" ? "*" : String(key))).join(""),
  pointer: keys.map((key) => below("", String(key))).join(""),
});

/** An own member, so that `constructor` and `__proto__` are just names. */
export function memberOf(value: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}
