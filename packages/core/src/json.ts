export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json | undefined };

/** Values that nest deeper than this are refused or left unchecked, so that no recursion can overflow the stack. */
export const MAX_DEPTH = 64;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The parsed text, or `undefined` when it is not JSON. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** JSON with sorted keys, so that equal values give equal text. Whatever lies below `MAX_DEPTH` reads as `null`. */
export function canonicalJson(value: Json | undefined, depth = 0): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (depth > MAX_DEPTH) return "null";
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, depth + 1)).join(",")}]`;
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  const members = keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key], depth + 1)}`);
  return `{${members.join(",")}}`;
}

/** Text stays as it is; any other value becomes JSON. */
export const asText = (value: Json): string => (typeof value === "string" ? value : canonicalJson(value));

/** Whether a value can be serialised without overflowing the stack. A schema takes several levels for each of its own. */
export function isShallow(value: Json | undefined, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth < 4 * MAX_DEPTH && Object.values(value).every((member) => isShallow(member, depth + 1));
}
